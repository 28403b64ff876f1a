//! The most that rayster accepts. Input past a limit is refused before anything large is allocated.

/// Pixels along one side of a picture.
pub const PICTURE_SIDE: u32 = 16_384;
/// Texels along one side of a texture.
pub const TEXTURE_SIDE: u32 = shaders_cpu::texture::Texture::MAX_SIDE;
/// Triangles in one model.
pub const TRIANGLES: usize = 100_000_000;
/// Corners of one face of a model.
pub const FACE_CORNERS: usize = 100_000;
/// Objects in a world.
pub const OBJECTS: usize = 2_000_000;
/// Lights in a world.
pub const LIGHTS: usize = 10_000;
/// Beams of one spot light.
pub const BEAMS: u32 = 1024;
/// Samples in a pixel.
pub const SAMPLES: u32 = 65_536;
/// Points on an area light for each pixel.
pub const LIGHT_SAMPLES: u32 = 4096;
/// Reflections, refractions and diffuse bounces on one path.
pub const BOUNCES: u32 = 1024;
/// Threads that draw.
pub const THREADS: u32 = 1024;
/// Lists and objects within one another in a world file.
pub const NESTING: usize = 64;
/// Bytes in a world file.
pub const WORLD_BYTES: u64 = 1 << 30;
/// Bytes in a model, material or image file.
pub const ASSET_BYTES: u64 = 16 << 30;
/// Seconds on a world's clock.
pub const TIME: f64 = 86_400.0;
/// The same, in a world with physics, every step of which must be taken.
pub const SIMULATED_TIME: f64 = 3600.0;
/// Updates of a stage.
pub const UPDATES: f64 = 1e7;
/// Characters in a sprite's text.
pub const TEXT: usize = 2000;
/// Frames in a sequence.
pub const FRAMES: u64 = 10_000_000;
/// How far from the origin a dynamic body can start, how large it can be, and one over how small.
pub const SIMULATED_DISTANCE: f64 = 1e9;
/// The size of any number in a world or a model.
pub const MAGNITUDE: f64 = 3.4e38;
/// How far from the origin a shape can be and still be drawn. Squares of distances must fit an `f32`.
pub const DRAWN_DISTANCE: f64 = 1e15;
/// Active regions of a map, and how many regions from the origin one can be.
pub const REGIONS: usize = 1024;
/// Tiles along one side of a footprint, and steps in an interaction range.
pub const FOOTPRINT_SIDE: u32 = 256;
/// Tiles that a map's rectangles and footprints cover, counting each time that one is covered.
pub const COVERED_TILES: u64 = 500_000_000;
/// The size of a position or a height on a map.
pub const MAP_DISTANCE: f64 = 1e8;
