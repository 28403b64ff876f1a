//! The choice of renderer.
use rayster_core::Pipeline;

/// How a picture is drawn. `Ray` and `Raster` give the same picture by different means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Method {
    /// Trace rays through a BVH.
    Ray,
    /// Rasterize triangles, tile by tile.
    Raster,
    /// Trace paths, for global illumination.
    Path,
}

impl Method {
    /// Its name in a world file and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ray => "ray",
            Self::Raster => "raster",
            Self::Path => "path",
        }
    }
}

impl From<Method> for Pipeline {
    fn from(method: Method) -> Self {
        match method {
            Method::Ray => Self::Ray,
            Method::Raster => Self::Raster,
            Method::Path => Self::Path,
        }
    }
}
