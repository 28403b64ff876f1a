//! Loading a tile map's heightmap and laying the map out, unless neither has changed.

use std::sync::Arc;

use rayster_import::Log;
use rayster_import::image::into_luma16;

use super::loader::{ByName, Loader};
use crate::format::Located;
use crate::map::layout::{Heightmap, Layout};
use crate::map::schema::Map;

/// A map's layout, and what it was made from.
#[derive(Debug)]
pub(super) struct LoadedMap {
    pub layout: Arc<Layout>,
    heightmaps: ByName<Heightmap>,
    /// The text of the `map` block, and then that of each setting, since one may change the block.
    source: Vec<String>,
}

impl LoadedMap {
    /// `None` if the map is past a limit, which is reported.
    pub fn load(
        map: &Located<Map>,
        loader: &Loader<'_>,
        known: Option<&Self>,
        log: &mut Log,
    ) -> Option<Self> {
        let known_heightmaps = known.map(|known| known.heightmaps.clone()).unwrap_or_default();
        let heightmaps =
            loader.images(map.value.terrain.fields.heightmap.get(), &known_heightmaps, log, |path| {
                let greys = into_luma16(loader.resolver.image(path)?);
                Ok(Heightmap { size: greys.dimensions().into(), greys: greys.into_raw().into() })
            });
        let mut source = vec![loader.document.written(map.span).to_owned()];
        source.extend_from_slice(loader.document.settings());
        let layout = match known.filter(|known| known.source == source) {
            Some(known) => known.layout.clone(),
            None => {
                let heightmap = heightmaps.values().next();
                let heightmap =
                    heightmap.map(|shared| Heightmap { size: shared.size, greys: shared.greys.clone() });
                Layout::new(&map.value, heightmap, loader.document, &mut log.report)?.into()
            }
        };
        Some(Self { layout, heightmaps, source })
    }
}
