#![no_main]

const OBJ: &[u8] = b"mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\nusemtl b\nf 3 2 1\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| rayster_fuzz::draw(&[("m.obj", OBJ), ("m.mtl", bytes)]));
