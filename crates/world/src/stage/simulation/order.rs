//! The order in which sprites are drawn.

use std::collections::HashMap;

use super::pixels::floor;
use super::sprite_state::SpriteState;
use crate::format::WorldDesc;
use crate::stage::schema::{Space, Sprite};

/// The visible sprites, first drawn first. Those in screen space come after all the others.
pub fn draw_order<'a>(
    world: &'a WorldDesc,
    sprites: &'a [SpriteState],
) -> Vec<(&'a SpriteState, &'a Sprite)> {
    let mut sorted: Vec<(&SpriteState, &Sprite)> =
        sprites.iter().filter_map(|state| Some((state, world.objects[state.object].sprite()?))).collect();
    sorted.sort_by_cached_key(|(state, Sprite { fields, .. })| {
        (
            fields.space == Space::Screen,
            sort_key(floor(fields.draw_z.unwrap_or(state.position().z))),
            sort_key(fields.sort_id),
        )
    });

    // A sprite that would be drawn before the platform that it stands on is deferred until after it.
    let mut is_pending = vec![false; world.objects.len()];
    sorted.iter().for_each(|(state, sprite)| is_pending[state.object] = sprite.fields.space == Space::World);
    let mut order = Vec::with_capacity(sorted.len());
    let mut waiting = HashMap::<usize, Vec<_>>::new();
    let mut ready = Vec::new();
    let mut waits_for: Vec<usize> = (0..world.objects.len()).collect();
    for &(state, sprite) in &sorted {
        let awaited =
            state.stands_on.filter(|&platform| sprite.fields.draw_z.is_none() && is_pending[platform]);
        // Two flat platforms at one height stand on each other. Deferring both would make a cycle.
        match awaited.filter(|&platform| chain_root(&mut waits_for, platform) != state.object) {
            Some(platform) => {
                waits_for[state.object] = platform;
                waiting.entry(platform).or_default().push((state, sprite));
            }
            None => ready.push((state, sprite)),
        }
        while let Some(next) = ready.pop() {
            is_pending[next.0.object] = false;
            ready.extend(waiting.remove(&next.0.object).into_iter().flatten().rev());
            order.push(next);
        }
    }
    order.retain(|(state, _)| state.visible);
    order
}

/// The end of the chain of platforms that an object waits for. This is union-find with path halving.
fn chain_root(waits_for: &mut [usize], mut object: usize) -> usize {
    while waits_for[object] != object {
        waits_for[object] = waits_for[waits_for[object]];
        object = waits_for[object];
    }
    object
}

/// Maps a float to an integer with the same order. Both zeros map to one value.
pub(super) fn sort_key(number: f64) -> i64 {
    let bits = (number + 0.0).to_bits() as i64;
    bits ^ (bits >> 63 & i64::MAX)
}
