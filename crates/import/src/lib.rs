//! Importers: from the bytes of model and image files to meshes, materials and textures.

pub mod limits;
pub mod obj;
pub mod statements;
pub mod text;
