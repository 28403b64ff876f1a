// Draws a list of alpha-blended sprites with SDL2's software blitter, which uses one thread. Each pixel
// format that has a fast path is tried, with and without run-length encoding.
//
// usage: sdl LIST PIXELS

#define SDL_MAIN_HANDLED
#include <SDL2/SDL.h>

#include <string>

#include "frame.hpp"

struct List {
    int32_t width, height, side, count;
};

int main(int count, char** arguments) {
    if (count != 3) fail("usage: sdl LIST PIXELS");
    std::FILE* file = std::fopen(arguments[1], "rb");
    const List list = read_all<List>(file, 1)[0];
    std::vector<uint32_t> texels = read_all<uint32_t>(file, list.side * list.side), pixels(list.width * list.height);
    const std::vector<SDL_Point> corners = read_all<SDL_Point>(file, list.count);
    SDL_Surface* original = SDL_CreateRGBSurfaceWithFormatFrom(texels.data(), list.side, list.side, 32, list.side * 4, SDL_PIXELFORMAT_RGBA32);

    double frame_ms = 1e30;
    std::string best;
    for (Uint32 format : {SDL_PIXELFORMAT_ARGB8888, SDL_PIXELFORMAT_RGB888}) {
        for (int encoded : {0, 1}) {
            SDL_Surface* screen = SDL_CreateRGBSurfaceWithFormat(0, list.width, list.height, 32, format);
            SDL_Surface* sprite = SDL_ConvertSurfaceFormat(original, SDL_PIXELFORMAT_ARGB8888, 0);
            if (!screen || !sprite) fail(SDL_GetError());
            SDL_SetSurfaceBlendMode(sprite, SDL_BLENDMODE_BLEND);
            SDL_SetSurfaceRLE(sprite, encoded);
            double time = median_milliseconds([&] {
                SDL_FillRect(screen, nullptr, SDL_MapRGB(screen->format, 0, 0, 0));
                for (SDL_Point corner : corners) {
                    SDL_Rect place = {corner.x, corner.y, 0, 0};
                    SDL_BlitSurface(sprite, nullptr, screen, &place);
                }
            });
            if (time >= frame_ms) continue;
            frame_ms = time;
            best = "SDL " + std::to_string(SDL_MAJOR_VERSION) + "." + std::to_string(SDL_MINOR_VERSION) + (encoded ? ", RLE" : "");
            SDL_ConvertPixels(list.width, list.height, SDL_PIXELFORMAT_RGB888, screen->pixels, screen->pitch, SDL_PIXELFORMAT_RGBA32,
                              pixels.data(), list.width * 4);
        }
    }
    report(arguments[2], pixels, 0, frame_ms, best.c_str());
}
