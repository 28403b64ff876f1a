//! The choice of renderer.

/// How the renderer finds what the camera sees. Both ways are shaded alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Method {
    /// Trace rays through a BVH.
    Ray,
    /// Rasterize triangles, tile by tile.
    Raster,
}

impl Method {
    /// Its name in a world file and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ray => "ray",
            Self::Raster => "raster",
        }
    }
}
