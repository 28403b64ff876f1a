//! The order in which sprites are drawn.

use std::collections::HashMap;

use super::actor::SpriteState;
use super::compensated_sum::floor;
use crate::format::WorldDesc;
use crate::stage::schema::{Space, Sprite};

/// The visible sprites, first drawn first. Those in screen space come after all the others.
pub fn draw_order<'a>(world: &'a WorldDesc, actors: &'a [SpriteState]) -> Vec<(&'a SpriteState, &'a Sprite)> {
    let mut sorted: Vec<(&SpriteState, &Sprite)> =
        actors.iter().filter_map(|actor| Some((actor, world.objects[actor.object].sprite()?))).collect();
    sorted.sort_by_cached_key(|(actor, Sprite { fields, .. })| {
        (
            fields.space == Space::Screen,
            ordered(floor(fields.draw_z.unwrap_or(actor.position().z))),
            ordered(fields.sort_id),
        )
    });

    // A sprite that would come before the platform that it stands on waits for it.
    let mut is_to_come = vec![false; world.objects.len()];
    sorted.iter().for_each(|(actor, sprite)| is_to_come[actor.object] = sprite.fields.space == Space::World);
    let mut order = Vec::with_capacity(sorted.len());
    let mut waiting = HashMap::<usize, Vec<_>>::new();
    let mut ready = Vec::new();
    for &(actor, sprite) in &sorted {
        let awaited =
            actor.stands_on.filter(|&platform| sprite.fields.draw_z.is_none() && is_to_come[platform]);
        // Two flat platforms at one height stand on each other; only one of them can wait.
        match awaited.filter(|&platform| !waits_for(&waiting, platform, actor.object)) {
            Some(platform) => waiting.entry(platform).or_default().push((actor, sprite)),
            None => ready.push((actor, sprite)),
        }
        while let Some(next) = ready.pop() {
            is_to_come[next.0.object] = false;
            ready.extend(waiting.remove(&next.0.object).into_iter().flatten().rev());
            order.push(next);
        }
    }
    order.retain(|(actor, _)| actor.visible);
    order
}

/// Whether `rider` is waiting for `platform`, or for something that is.
fn waits_for(waiting: &HashMap<usize, Vec<(&SpriteState, &Sprite)>>, rider: usize, platform: usize) -> bool {
    let mut unvisited = vec![platform];
    while let Some(object) = unvisited.pop().filter(|&object| object != rider) {
        unvisited.extend(waiting.get(&object).into_iter().flatten().map(|(actor, _)| actor.object));
        if unvisited.is_empty() {
            return false;
        }
    }
    true
}

/// An integer that sorts as the number does.
fn ordered(number: f64) -> i64 {
    let bits = (number + 0.0).to_bits() as i64;
    bits ^ (bits >> 63 & i64::MAX)
}
