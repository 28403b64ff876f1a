//! The tops of platforms, which sprites stand on.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::compensated_sum::EPSILON;
use crate::animation::ObjectState;
use crate::assets::{Assets, Geometry};
use crate::format::{Object, WorldDesc};
use crate::stage::schema::Top;

/// A horizontal rectangle that sprites can stand on.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PlatformTop {
    /// The corners, in x and z.
    min: DVec2,
    max: DVec2,
    height: f64,
}

impl PlatformTop {
    /// The top of an object at `position`, if its `top` field gives a size.
    pub(crate) fn sized(top: &Top, position: DVec3) -> Option<Self> {
        let Top::Sized(size) = top else { return None };
        let min = DVec2::new(size.width / 2.0, size.depth);
        let max = DVec2::new(size.width / 2.0, 0.0);
        Some(Self { min: position.xz() - min, max: position.xz() + max, height: position.y + size.height })
    }
}

/// Every platform with the index of its object, sorted by that index.
pub(crate) struct PlatformTops(Vec<(usize, PlatformTop)>);

impl PlatformTops {
    pub(crate) fn new(world: &WorldDesc) -> Self {
        let owners = world.objects.iter().enumerate().filter(|(_, object)| {
            !matches!(object.common.top, Top::None) && (object.solid().is_some() || object.sprite().is_some())
        });
        Self(owners.map(|(index, _)| (index, PlatformTop::default())).collect())
    }

    pub(crate) fn owners(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|(owner, _)| *owner)
    }

    /// Recomputes the tops of the objects that `filter` accepts from their states.
    pub(crate) fn update_from(
        &mut self,
        world: &WorldDesc,
        assets: &Assets,
        states: &[ObjectState],
        filter: impl Fn(&Object) -> bool,
    ) {
        for (owner, top) in self.0.iter_mut().filter(|(owner, _)| filter(&world.objects[*owner])) {
            let object = &world.objects[*owner];
            let state = &states[*owner];
            let of_bounds = || {
                let geometry = Geometry::of(object.solid()?, assets)?;
                let bounds = geometry.bounds(geometry.pose(state.position, state.rotation, state.scale));
                Some(PlatformTop { min: bounds.min.xz(), max: bounds.max.xz(), height: bounds.max.y })
            };
            *top =
                PlatformTop::sized(&object.common.top, state.position).or_else(of_bounds).unwrap_or_default();
        }
    }

    pub(crate) fn set(&mut self, owner: usize, top: PlatformTop) {
        if let Ok(slot) = self.0.binary_search_by_key(&owner, |(owner, _)| *owner) {
            self.0[slot].1 = top;
        }
    }

    /// The object index and height of the highest top at or below a point, leaving out that of the object `ignored`.
    pub(crate) fn under(&self, point: DVec3, ignored: usize) -> Option<(usize, f64)> {
        let contains = |top: &PlatformTop| {
            point.xz().cmpge(top.min - EPSILON).all() && point.xz().cmple(top.max + EPSILON).all()
        };
        let below = self
            .0
            .iter()
            .filter(|(owner, top)| *owner != ignored && top.height <= point.y + EPSILON && contains(top));
        below.map(|(owner, top)| (*owner, top.height)).max_by(|a, b| a.1.total_cmp(&b.1))
    }
}
