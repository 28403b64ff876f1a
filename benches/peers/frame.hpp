// What the peers share: the frame that rayster flattened for them, timing, and reporting.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Vertex {
    float position[3], normal[3], color[3], textured, uv[2];
};

struct Triangle {
    uint32_t corners[3];
};

// The eye is at the origin. The ray through (x, y), in pixels from the centre, is x * right + y * down + forward.
struct Header {
    uint32_t width, height, vertices, triangles, texture_width, texture_height;
    float right[3], down[3], forward[3], light[3], intensity[3], background[3], ambient;
};

[[noreturn]] inline void fail(const char* why) {
    std::fprintf(stderr, "%s\n", why);
    std::exit(1);
}

template <class T> std::vector<T> read_all(std::FILE* file, size_t count) {
    std::vector<T> items(count);
    if (!file || std::fread(items.data(), sizeof(T), count, file) != count) fail("can't read the frame");
    return items;
}

struct Frame : Header {
    std::vector<Vertex> vertex;
    std::vector<Triangle> triangle;
    std::vector<uint32_t> texel;

    explicit Frame(const char* path) {
        std::FILE* file = std::fopen(path, "rb");
        static_cast<Header&>(*this) = read_all<Header>(file, 1)[0];
        vertex = read_all<Vertex>(file, vertices);
        triangle = read_all<Triangle>(file, triangles);
        texel = read_all<uint32_t>(file, size_t(texture_width) * texture_height);
        std::fclose(file);
    }
};

template <class Work> double milliseconds(Work work) {
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

// The median of fifteen runs after one that warms up, as `rayster bench` takes it.
template <class Work> double median_milliseconds(Work work) {
    work();
    std::vector<double> times(15);
    for (double& time : times) time = milliseconds(work);
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

// The pixels let the benchmark check that the peer really drew the same frame.
inline void report(const char* path, const std::vector<uint32_t>& pixels, double build_ms, double frame_ms, const char* what) {
    std::FILE* file = std::fopen(path, "wb");
    if (!file || std::fwrite(pixels.data(), 4, pixels.size(), file) != pixels.size() || std::fclose(file))
        fail("can't write the pixels");
    std::printf("{\"build_ms\": %.3f, \"frame_ms\": %.3f, \"what\": \"%s\"}\n", build_ms, frame_ms, what);
}
