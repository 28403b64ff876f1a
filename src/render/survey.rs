//! Finding the nearest surface at each pixel's centre.

use shaders_cpu::lanes::{LANES, Simd};
use shaders_cpu::surface::SurfaceInteraction;

use super::frame::FrameContext;
use super::surfaces::Surfaces;
use super::tiling::Rows;
use crate::bvh::{PacketGroup, RayHit16};
use crate::scene::{SampleOffset, Sighting, Tile};

impl FrameContext<'_> {
    #[inline(always)]
    pub fn survey_tile<S: Simd>(&self, simd: S, tile: Tile, mut rows: Rows<'_, Option<Sighting>>) {
        let mut target = self.target(simd, tile);
        let mut probes = PacketGroup::new();
        let offset = SampleOffset::CENTER;
        if let Some(target) = &mut target {
            target.draw(offset);
        }
        let mut surfaces = self.surfaces();
        for packets in tile.packet_groups() {
            self.trace_primary(simd, &tile, packets.clone(), (0, offset), target.as_ref(), &mut probes);
            if let Some(see_through) = &self.see_through {
                see_through.nearest(simd, &mut probes);
            }
            for (packet, probe) in packets.zip(&probes) {
                rows.scatter(packet, self.sightings(probe, &mut surfaces));
            }
        }
    }

    #[inline(always)]
    fn sightings<S: Simd>(
        &self,
        RayHit16 { rays, hits, .. }: &RayHit16<S>,
        surfaces: &mut Surfaces<'_>,
    ) -> [Option<Sighting>; LANES] {
        let mut sightings = [None; LANES];
        if hits.found().none() {
            return sightings;
        }
        let mut surface = SurfaceInteraction::blank(hits.distance.simd());
        surfaces.find(rays, hits, &mut surface, &mut None);
        let depths = ((surface.position - rays.origin).dot(rays.direction)
            / rays.direction.dot(rays.direction))
        .to_array();

        for lane in hits.found().lanes() {
            let owner = self.scene.instances[hits.instance.to_array()[lane] as usize].owner;
            sightings[lane] =
                Some(Sighting { owner, depth: depths[lane], normal: surface.normal.lane(lane) });
        }
        sightings
    }
}
