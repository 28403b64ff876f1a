// Draws a frame with Mesa's llvmpipe on surfaceless EGL: one draw call from buffers that are already
// uploaded, with the same lighting, tone mapping and encoding in the fragment shader. Reading back isn't timed.
//
// usage: llvmpipe FRAME PIXELS

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glext.h>

#include <cmath>
#include <cstddef>
#include <cstring>
#include <string>

#include "frame.hpp"

static const char* VERTEX_SHADER = R"(
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 color;
layout(location = 3) in vec2 uv;
uniform vec3 right, down, forward;
out vec3 point, smooth_normal;
out vec2 coord;
flat out vec4 paint;
void main() {
    point = position, smooth_normal = normal, coord = uv, paint = color;
    float depth = dot(position, forward);
    gl_Position = vec4(dot(position, right), dot(position, down), depth - 0.1, depth);
})";

static const char* FRAGMENT_SHADER = R"(
in vec3 point, smooth_normal;
in vec2 coord;
flat in vec4 paint;
uniform vec3 light, intensity;
uniform float ambient;
uniform sampler2D image;
out vec4 pixel;
void main() {
    vec3 albedo = paint.rgb;
#if TEXTURED
    albedo *= mix(vec3(1), texture(image, coord).rgb, paint.a);
#endif
    vec3 n = normalize(gl_FrontFacing ? -smooth_normal : smooth_normal), l = light - point;
    float square = dot(l, l);
    vec3 c = albedo * (ambient + intensity * max(dot(n, l), 0) * inversesqrt(square) / (square + 1));
    float peak = max(max(c.r, c.g), max(c.b, 0.6)), mapped = 1 - 0.16 / (peak - 0.2);
    c = mix(vec3(mapped), c * mapped / peak, 1 / (0.1 * (peak - mapped) + 1));
    vec3 root = sqrt(sqrt(c));
    vec3 curve = -0.0616297 + root * (0.164974 + root * (1.2442139 + root * (-0.5575557 + root * (0.2727523 - root * 0.062759))));
    pixel = vec4(mix(curve, c * 12.92, lessThanEqual(c, vec3(0.0031308))), 1);
})";

static void open_context() {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
    const EGLint core[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, core)))
        fail("can't open a surfaceless EGL context");
    if (!std::strstr(reinterpret_cast<const char*>(glGetString(GL_RENDERER)), "llvmpipe")) fail("the renderer is not llvmpipe");
}

static void use_program(const Frame& frame) {
    GLuint program = glCreateProgram();
    for (auto [stage, body] : {std::pair{GL_VERTEX_SHADER, VERTEX_SHADER}, {GL_FRAGMENT_SHADER, FRAGMENT_SHADER}}) {
        const char* source[] = {"#version 330 core\n#define TEXTURED ", frame.texel.empty() ? "0" : "1", body};
        GLuint shader = glCreateShader(stage);
        glShaderSource(shader, 3, source, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
    auto set = [&](const char* name, const float* v, float scale) {
        glUniform3f(glGetUniformLocation(program, name), v[0] * scale, v[1] * scale, v[2] * scale);
    };
    float square_pixel = frame.right[0] * frame.right[0] + frame.right[1] * frame.right[1] + frame.right[2] * frame.right[2];
    set("right", frame.right, 2 / (frame.width * square_pixel));
    set("down", frame.down, 2 / (frame.height * square_pixel));
    set("forward", frame.forward, 1);
    set("light", frame.light, 1);
    set("intensity", frame.intensity, 1);
    glUniform1f(glGetUniformLocation(program, "ambient"), frame.ambient);
}

static void upload(const Frame& frame) {
    GLuint framebuffer, targets[2], array, buffers[2], texture;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(2, targets);
    for (int i = 0; i < 2; i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, targets[i]);
        glRenderbufferStorage(GL_RENDERBUFFER, i ? GL_DEPTH_COMPONENT32F : GL_RGBA8, frame.width, frame.height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, targets[i]);
    }
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenBuffers(2, buffers);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
    glBufferData(GL_ARRAY_BUFFER, frame.vertices * sizeof(Vertex), frame.vertex.data(), GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, frame.triangles * sizeof(Triangle), frame.triangle.data(), GL_STATIC_DRAW);
    const size_t offsets[] = {offsetof(Vertex, position), offsetof(Vertex, normal), offsetof(Vertex, color), offsetof(Vertex, uv)};
    const int sizes[] = {3, 3, 4, 2};
    for (int i = 0; i < 4; i++) {
        glVertexAttribPointer(i, sizes[i], GL_FLOAT, GL_FALSE, sizeof(Vertex), reinterpret_cast<void*>(offsets[i]));
        glEnableVertexAttribArray(i);
    }
    if (frame.texel.empty()) return;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, frame.texture_width, frame.texture_height, 0, GL_RGBA, GL_UNSIGNED_BYTE, frame.texel.data());
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
}

int main(int count, char** arguments) {
    if (count != 3) fail("usage: llvmpipe FRAME PIXELS");
    const Frame frame(arguments[1]);
    open_context();
    double build_ms = milliseconds([&] { use_program(frame), upload(frame); });
    auto encoded = [](float light) { return light <= 0.0031308f ? light * 12.92f : 1.055f * std::pow(light, 1 / 2.4f) - 0.055f; };
    glClearColor(encoded(frame.background[0]), encoded(frame.background[1]), encoded(frame.background[2]), 1);
    glViewport(0, 0, frame.width, frame.height);
    glEnable(GL_DEPTH_TEST);
    double frame_ms = median_milliseconds([&] {
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glDrawElements(GL_TRIANGLES, frame.triangles * 3, GL_UNSIGNED_INT, nullptr);
        glFinish();
    });
    std::vector<uint32_t> pixels(size_t(frame.width) * frame.height);
    glReadPixels(0, 0, frame.width, frame.height, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    if (glGetError() != GL_NO_ERROR) fail("OpenGL reported an error");
    const char* mesa = std::strstr(reinterpret_cast<const char*>(glGetString(GL_VERSION)), "Mesa");
    report(arguments[2], pixels, build_ms, frame_ms, (std::string("llvmpipe, ") + (mesa ? mesa : "Mesa")).c_str());
}
