// What all clients' shaders may use. docs/guides/shaders.md describes it.

// It wraps after 36 hours, beyond which a float would no longer tell one tick from the next well.
#define time (float(materialParams.tick % 7776000u) / 60.0)

// The product wraps, so it is as exact after months as at the start.
float cycle(float seconds) {
    return float(materialParams.tick * uint(fract(1.0 / (60.0 * abs(seconds))) * 4294967040.0) >> 8u) / 16777216.0;
}

float noise(vec3 place) {
    return 0.5 + 0.5 * noiseAt(place).w;
}

// 0 stands for nothing.
float depthOrFar(float depth) {
    return depth > 0.0 ? depth : 1e9;
}
