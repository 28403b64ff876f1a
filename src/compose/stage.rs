//! A stage's camera, and its layers, shadows and sprites as one list.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use glam::{DMat3, DVec2, DVec3, UVec2};
use shaders_cpu::texture::Filter;

use super::World;
use crate::base::diagnostic::Diagnostic;
use crate::base::size::Size;
use crate::motion::{SpriteState, WorldSnapshot, draw_order, floor};
use crate::scene::{Blit, Camera, Projection, SpriteImage, Sprites};
use crate::world::{Layer, Located, Space, Sprite, Stage, Target};

/// How far above the platform the eye is. Rays see behind it too; this only keeps ordinary depths positive.
const EYE_HEIGHT: f64 = 256.0;

/// A disc that fades toward its rim.
static BLOB: LazyLock<Arc<SpriteImage>> = LazyLock::new(|| {
    let pixel = |at: u32| {
        let inside = 1.0 - ((UVec2::new(at % 64, at / 64).as_dvec2() - 31.5) / 32.0).length_squared();
        [0, 0, 0, ((inside * 2.0).clamp(0.0, 1.0) * 120.0) as u8]
    };
    Arc::new(SpriteImage::new(UVec2::splat(64), (0..64 * 64).map(pixel)))
});

/// The pixel of a point of the level, as a float, so that the furthest are merely off screen.
fn project(point: DVec3, scroll: DVec2) -> DVec2 {
    DVec2::new(point.x - scroll.x, point.z - point.y - scroll.y).map(floor)
}

impl World {
    /// The point of the level that is at the screen's top left.
    pub(crate) fn scroll(&self, stage: &Stage, snapshot: &WorldSnapshot, screen: Size) -> DVec2 {
        let scroll = stage.scroll + stage.scroll_velocity * snapshot.updates as f64;
        let width = screen.as_dvec2().x;
        let followed = match self.description.followed {
            Target::Outside => return scroll + snapshot.pan,
            Target::Platform => snapshot.platform,
            Target::Object(index) => snapshot.objects[index].position,
        };
        scroll.with_x((followed.x - width / 2.0).min(stage.width.unwrap_or(f64::INFINITY) - width).max(0.0))
            + snapshot.pan
    }

    /// The parallel view along (0, -1, -1) that puts 3D objects where sprites would be.
    pub(super) fn stage_camera(&self, stage: &Stage, snapshot: &WorldSnapshot, screen: Size) -> Camera {
        let center = self.scroll(stage, snapshot, screen) + screen.as_dvec2() / 2.0;
        let height = snapshot.platform.y + EYE_HEIGHT;
        Camera {
            eye: DVec3::new(center.x, height, center.y + height),
            axes: DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::new(0.0, -1.0, -1.0)),
            lens: Projection::Parallel { height: screen.as_dvec2().y, near: f32::MIN },
        }
    }

    /// The pixel that a sprite's position is drawn at.
    pub(crate) fn sprite_pixel(actor: &SpriteState, sprite: &Sprite, scroll: DVec2) -> DVec2 {
        match sprite.fields.space {
            Space::World => project(actor.position(), scroll),
            Space::Screen => actor.position().truncate().map(floor),
        }
    }

    pub(super) fn sprites(&self, stage: &Stage, snapshot: &WorldSnapshot, screen: Size) -> Sprites {
        let scroll = self.scroll(stage, snapshot, screen);
        let layers = |front: bool| {
            stage
                .layers
                .iter()
                .filter(move |layer| layer.value.front == front)
                .filter_map(move |layer| self.layer(layer, scroll))
        };
        let order = draw_order(&self.description, &snapshot.actors);
        let (in_world, on_screen) =
            order.split_at(order.partition_point(|(_, sprite)| sprite.fields.space == Space::World));

        // A shadow comes straight after the sprite that it falls on. On the ground, or on a 3D object, it is first.
        let is_drawn_sprite = |&object: &usize| {
            self.description.objects[object].sprite().is_some() && snapshot.objects[object].visible
        };
        let mut shadows: HashMap<Option<usize>, Vec<Blit>> = HashMap::new();
        for &(actor, sprite) in in_world.iter().filter(|(_, sprite)| sprite.fields.shadow) {
            shadows
                .entry(actor.stands_on.filter(is_drawn_sprite))
                .or_default()
                .extend(self.shadow(actor, sprite, scroll));
        }
        let mut over = shadows.remove(&None).unwrap_or_default();
        for &(actor, sprite) in in_world {
            over.extend(self.blit(actor, sprite, scroll));
            over.extend(shadows.remove(&Some(actor.object)).into_iter().flatten());
        }
        over.extend(
            layers(true)
                .chain(on_screen.iter().filter_map(|(actor, sprite)| self.blit(actor, sprite, scroll))),
        );
        Sprites {
            background: self.description.graphics.background.bytes(),
            under: layers(false).collect(),
            over,
            zoom: stage.zoom,
        }
    }

    /// The visible sprites in the order of drawing, each with the index of its object.
    pub(crate) fn blits(&self, snapshot: &WorldSnapshot, screen: Size) -> Vec<(usize, Blit)> {
        let Some(scroll) = self.description.stage().map(|stage| self.scroll(stage, snapshot, screen)) else {
            return Vec::new();
        };
        let order = draw_order(&self.description, &snapshot.actors).into_iter();
        order.filter_map(|(actor, sprite)| Some((actor.object, self.blit(actor, sprite, scroll)?))).collect()
    }

    /// How many of a picture's pixels, each way, one of the world's takes.
    pub(crate) fn zoom(&self) -> u32 {
        self.description.stage().map_or(1, |stage| stage.zoom)
    }

    fn layer(&self, Located { value: layer, .. }: &Located<Layer>, scroll: DVec2) -> Option<Blit> {
        let sheet = self.assets.sheet(&layer.texture.get()?.value)?;
        Some(Blit {
            repeats: layer.repeat,
            ..Blit::of(sheet, (layer.position - scroll * layer.parallax).map(floor))
        })
    }

    fn blit(&self, actor: &SpriteState, sprite: &Sprite, scroll: DVec2) -> Option<Blit> {
        let fields = &sprite.fields;
        let frame = actor.frame(sprite);
        let whole = Blit::of(self.assets.sheet_of(sprite, frame)?, DVec2::ZERO);
        let rect = frame.rect.as_ref().map_or(whole.rect, |Located { value: [x, y, w, h], .. }| {
            [UVec2::new(*x, *y), UVec2::new(*w, *h)]
        });
        let is_in_world = fields.space == Space::World;
        let usual_offset =
            if is_in_world { UVec2::new(rect[1].x / 2, rect[1].y).as_dvec2() } else { DVec2::ZERO };
        let scale = self.description.objects[actor.object].common.scale.0.truncate()
            * DVec2::new(if actor.flip { -1.0 } else { 1.0 }, 1.0);
        Some(Blit {
            rect,
            origin: Self::sprite_pixel(actor, sprite, scroll)
                - frame.offset.or(fields.offset).unwrap_or(usual_offset) * scale,
            scale,
            is_filtered: fields.texture_filter != Filter::Nearest,
            tint: actor.color.bytes(),
            key: fields.color_key.map(|key| key.bytes()).map(|[red, green, blue, _]| [red, green, blue]),
            z: is_in_world.then(|| fields.draw_z.unwrap_or(actor.position().z) as f32),
            ..whole
        })
    }

    /// As wide as the sprite on the ground, and smaller and fainter as it rises.
    fn shadow(&self, actor: &SpriteState, sprite: &Sprite, scroll: DVec2) -> Option<Blit> {
        let figure = self.blit(actor, sprite, scroll)?;
        let foot = actor.position().with_y(actor.base);
        let nearness = 1.0 / (1.0 + (actor.position().y - actor.base).max(0.0) / 120.0);
        let size = DVec2::new(0.9, 0.3) * f64::from(figure.rect[1].x) * figure.scale.x.abs() * nearness;
        Some(Blit {
            scale: size / BLOB.size.as_dvec2(),
            tint: [0, 0, 0, (f64::from(figure.tint[3]) * nearness) as u8],
            // It lies flat, so its near rim is nearer than the sprite.
            z: Some((foot.z + size.y / 2.0 + 1.0) as f32),
            ..Blit::of(&BLOB, project(foot, scroll) - size / 2.0)
        })
    }

    /// A warning for each sprite that starts where it can't be seen.
    pub(crate) fn sprites_off_screen(&self) -> Vec<Diagnostic> {
        const MOST: usize = 20;
        let Some(stage) = self.description.stage() else { return Vec::new() };
        let snapshot = self.snapshot(&super::Shot::default());
        let scroll = self.scroll(stage, &snapshot, stage.size);
        let warn = |actor: &SpriteState| {
            let object = &self.description.objects[actor.object];
            let blit = self
                .blit(actor, object.sprite()?, scroll)
                .filter(|blit| actor.visible && blit.rect[1] != UVec2::ZERO)?;
            let DVec2 { x, y } = Self::sprite_pixel(actor, object.sprite()?, scroll);
            blit.covered(stage.size.as_uvec2()).is_none().then(|| {
                Diagnostic::warning(format!(
                    "sprite {} starts wholly off screen, at pixel ({x}, {y})",
                    object.label()
                ))
                .at(self.document.place(object.span))
                .with_help("a sprite stands on the screen's row z - y, so at z = 0 it is just above the top")
            })
        };
        snapshot.actors.iter().filter_map(warn).take(MOST).collect()
    }
}
