// Draws a frame with Embree 4 at its best: coherent packets, one flat mesh, no robust mode, and shading
// that the compiler vectorises with fast maths. Every build quality and packet width is tried.
// Given a file of rays, it traces those instead, and writes their distances.
//
// usage: embree FRAME PIXELS DEVICE_CONFIG [RAYS]

#include <embree4/rtcore.h>
#include <pmmintrin.h>

#include <cmath>
#include <filesystem>
#include <string>

#include "frame.hpp"

template <int N> struct Packet;
template <> struct Packet<16> {
    using RayHit = RTCRayHit16;
    using Ray = RTCRay16;
    static constexpr auto intersect = rtcIntersect16;
    static constexpr auto occluded = rtcOccluded16;
};
template <> struct Packet<8> {
    using RayHit = RTCRayHit8;
    using Ray = RTCRay8;
    static constexpr auto intersect = rtcIntersect8;
    static constexpr auto occluded = rtcOccluded8;
};

static inline int to_srgb(float light) {
    float root = std::sqrt(std::sqrt(light));
    float curve = -0.0616297f + root * (0.164974f + root * (1.2442139f + root * (-0.5575557f + root * (0.2727523f - root * 0.062759f))));
    return int((light <= 0.0031308f ? light * 12.92f : curve) * 255.0f + 0.5f);
}

template <int N> static void draw_packet(const Frame& frame, RTCScene scene, int left, int top, uint32_t* pixels) {
    const Header h = frame;
    alignas(64) int valid[N];
    typename Packet<N>::RayHit camera;
    auto& ray = camera.ray;
    auto& hit = camera.hit;
#pragma omp simd
    for (int i = 0; i < N; i++) {
        float x = left + (i & 3) + 0.5f - h.width * 0.5f, y = top + (i >> 2) + 0.5f - h.height * 0.5f;
        ray.org_x[i] = ray.org_y[i] = ray.org_z[i] = ray.tnear[i] = ray.time[i] = 0;
        ray.dir_x[i] = x * h.right[0] + y * h.down[0] + h.forward[0];
        ray.dir_y[i] = x * h.right[1] + y * h.down[1] + h.forward[1];
        ray.dir_z[i] = x * h.right[2] + y * h.down[2] + h.forward[2];
        ray.tfar[i] = 1e30f;
        ray.mask[i] = hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
        ray.flags[i] = hit.primID[i] = 0;
        hit.u[i] = hit.v[i] = hit.Ng_x[i] = hit.Ng_y[i] = hit.Ng_z[i] = 0.5f;
        valid[i] = -1;
    }
    RTCIntersectArguments nearest;
    rtcInitIntersectArguments(&nearest);
    nearest.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    nearest.feature_mask = RTC_FEATURE_FLAG_TRIANGLE;
    Packet<N>::intersect(valid, scene, &camera, &nearest);

    int hits = 0, lit = 0;
    for (int i = 0; i < N; i++) hits += hit.geomID[i] == 0;
    alignas(64) float term[N] = {}, albedo[3][N] = {}, normal[3][N];
    typename Packet<N>::Ray shadow = ray;
    if (hits) {
        for (int i = 0; i < N; i++) {
            const uint32_t* corners = frame.triangle[hit.primID[i]].corners;
            const Vertex &a = frame.vertex[corners[0]], &b = frame.vertex[corners[1]], &c = frame.vertex[corners[2]];
            __m128 na = _mm_loadu_ps(a.normal);
            __m128 blended = na + (_mm_loadu_ps(b.normal) - na) * hit.u[i] + (_mm_loadu_ps(c.normal) - na) * hit.v[i];
            for (int k = 0; k < 3; k++) normal[k][i] = blended[k], albedo[k][i] = a.color[k];
        }
#pragma omp simd reduction(+ : lit)
        for (int i = 0; i < N; i++) {
            float gx = hit.Ng_x[i], gy = hit.Ng_y[i], gz = hit.Ng_z[i], nx = normal[0][i], ny = normal[1][i], nz = normal[2][i];
            float t = hit.geomID[i] == 0 ? ray.tfar[i] : 1.0f;
            float side = gx * ray.dir_x[i] + gy * ray.dir_y[i] + gz * ray.dir_z[i] > 0 ? -1.0f : 1.0f;
            float offset = side * t * 1e-4f / std::sqrt(gx * gx + gy * gy + gz * gz + 1e-30f);
            float px = ray.dir_x[i] * t + gx * offset, py = ray.dir_y[i] * t + gy * offset, pz = ray.dir_z[i] * t + gz * offset;
            float lx = h.light[0] - px, ly = h.light[1] - py, lz = h.light[2] - pz, square = lx * lx + ly * ly + lz * lz;
            float facing = (nx * lx + ny * ly + nz * lz) * (nx * gx + ny * gy + nz * gz < 0 ? -side : side);
            term[i] = std::fmax(facing, 0.0f) / (std::sqrt(square * (nx * nx + ny * ny + nz * nz) + 1e-30f) * (square + 1));
            shadow.org_x[i] = px, shadow.org_y[i] = py, shadow.org_z[i] = pz;
            shadow.dir_x[i] = lx, shadow.dir_y[i] = ly, shadow.dir_z[i] = lz;
            shadow.tfar[i] = 1;
            valid[i] = -((hit.geomID[i] == 0) & (facing > 0));
            lit -= valid[i];
        }
    }
    if (lit) {
        RTCOccludedArguments any;
        rtcInitOccludedArguments(&any);
        any.flags = RTC_RAY_QUERY_FLAG_COHERENT;
        any.feature_mask = RTC_FEATURE_FLAG_TRIANGLE;
        Packet<N>::occluded(valid, scene, &shadow, &any);
    }

    alignas(64) uint32_t packed[N];
#pragma omp simd
    for (int i = 0; i < N; i++) {
        float arriving = shadow.tfar[i] < 0 ? 0.0f : term[i];
        float r = albedo[0][i] * (h.ambient + h.intensity[0] * arriving);
        float g = albedo[1][i] * (h.ambient + h.intensity[1] * arriving);
        float b = albedo[2][i] * (h.ambient + h.intensity[2] * arriving);
        float peak = std::fmax(std::fmax(r, g), std::fmax(b, 0.6f)), mapped = 1 - 0.16f / (peak - 0.2f);
        float kept = 1 / (0.1f * (peak - mapped) + 1), scale = mapped / peak * kept, white = mapped * (1 - kept);
        bool found = hit.geomID[i] == 0;
        packed[i] = to_srgb(found ? r * scale + white : h.background[0]) | to_srgb(found ? g * scale + white : h.background[1]) << 8 |
                    to_srgb(found ? b * scale + white : h.background[2]) << 16 | 0xFF000000u;
    }
    for (int row = 0; row < N / 4; row++) std::copy_n(packed + row * 4, 4, pixels + size_t(top + row) * h.width + left);
}

template <int N> static void draw(const Frame& frame, RTCScene scene, uint32_t* pixels) {
    const int tile = 16, across = frame.width / tile, tiles = across * (frame.height / tile);
#pragma omp parallel
    {
        _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
        _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#pragma omp for schedule(dynamic, 4)
        for (int index = 0; index < tiles; index++)
            for (int y = 0; y < tile; y += N / 4)
                for (int x = 0; x < tile; x += 4) draw_packet<N>(frame, scene, index % across * tile + x, index / across * tile + y, pixels);
    }
}

struct Stray {
    float origin[3], direction[3];
};

static void trace_one(RTCScene scene, const Stray* rays, float* distances) {
    RTCRayHit query = {{rays->origin[0], rays->origin[1], rays->origin[2], 0, rays->direction[0], rays->direction[1], rays->direction[2], 0, 1e30f, ~0u}};
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    RTCIntersectArguments options;
    rtcInitIntersectArguments(&options);
    options.feature_mask = RTC_FEATURE_FLAG_TRIANGLE;
    rtcIntersect1(scene, &query, &options);
    *distances = query.hit.geomID == 0 ? query.ray.tfar : -1;
}

static void trace_sixteen(RTCScene scene, const Stray* rays, float* distances) {
    alignas(64) int valid[16];
    RTCRayHit16 query = {};
    auto& ray = query.ray;
    for (int i = 0; i < 16; i++) {
        ray.org_x[i] = rays[i].origin[0], ray.org_y[i] = rays[i].origin[1], ray.org_z[i] = rays[i].origin[2];
        ray.dir_x[i] = rays[i].direction[0], ray.dir_y[i] = rays[i].direction[1], ray.dir_z[i] = rays[i].direction[2];
        ray.tfar[i] = 1e30f;
        ray.mask[i] = query.hit.geomID[i] = valid[i] = -1;
    }
    rtcIntersect16(valid, scene, &query);
    for (int i = 0; i < 16; i++) distances[i] = query.hit.geomID[i] == 0 ? ray.tfar[i] : -1;
}

static void trace(RTCScene scene, const std::vector<Stray>& rays, int width, float* distances) {
#pragma omp parallel for schedule(dynamic, 64)
    for (size_t first = 0; first < rays.size(); first += width) (width == 1 ? trace_one : trace_sixteen)(scene, &rays[first], distances + first);
}

static RTCScene build(RTCDevice device, const Frame& frame, RTCBuildQuality quality) {
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneBuildQuality(scene, quality);
    RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetGeometryBuildQuality(mesh, quality);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, frame.vertex.data(), 0, sizeof(Vertex), frame.vertices);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, frame.triangle.data(), 0, sizeof(Triangle), frame.triangles);
    rtcCommitGeometry(mesh);
    rtcAttachGeometry(scene, mesh);
    rtcReleaseGeometry(mesh);
    rtcCommitScene(scene);
    return scene;
}

int main(int count, char** arguments) {
    if (count < 4) fail("usage: embree FRAME PIXELS DEVICE_CONFIG [RAYS]");
    const Frame frame(arguments[1]);
    if (frame.width % 16 || frame.height % 16) fail("the picture's sides must be multiples of 16");
    RTCDevice device = rtcNewDevice(arguments[3]);
    if (!device) fail("Embree refused the device configuration");

    std::vector<uint32_t> pixels(size_t(frame.width) * frame.height);
    std::vector<Stray> rays;
    if (count > 4) rays = read_all<Stray>(std::fopen(arguments[4], "rb"), std::filesystem::file_size(arguments[4]) / sizeof(Stray));
    double build_ms = 0, frame_ms = 1e30;
    std::string best;
    for (RTCBuildQuality quality : {RTC_BUILD_QUALITY_MEDIUM, RTC_BUILD_QUALITY_HIGH}) {
        RTCScene scene = nullptr;
        double built = milliseconds([&] { scene = build(device, frame, quality); });
        if (quality == RTC_BUILD_QUALITY_MEDIUM) build_ms = built;
        for (int width : {16, rays.empty() ? 8 : 1}) {
            double time = median_milliseconds([&] {
                if (rays.empty()) (width == 16 ? draw<16> : draw<8>)(frame, scene, pixels.data());
                else trace(scene, rays, width, reinterpret_cast<float*>(pixels.data()));
            });
            if (time >= frame_ms) continue;
            frame_ms = time;
            best = std::string("Embree " RTC_VERSION_STRING ", ") + (quality == RTC_BUILD_QUALITY_HIGH ? "high" : "medium") + " quality, " +
                   std::to_string(width) + (width == 1 ? " ray" : " rays");
        }
        rtcReleaseScene(scene);
    }
    report(arguments[2], pixels, build_ms, frame_ms, best.c_str());
}
