vec3 linearOf(vec3 srgb) {
    return mix(srgb / 12.92, pow((srgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, srgb));
}

vec3 srgbOf(vec3 light) {
    return mix(light * 12.92, 1.055 * pow(max(light, 1e-9), vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light));
}

// A unit vector as a point of the square from -1 to 1, by way of an octahedron.
vec2 foldNormal(vec3 normal) {
    vec2 point = normal.xy / (abs(normal.x) + abs(normal.y) + abs(normal.z));
    return normal.z >= 0.0 ? point : (1.0 - abs(point.yx)) * (step(0.0, point) * 2.0 - 1.0);
}

vec3 unfoldNormal(vec2 point) {
    float z = 1.0 - abs(point.x) - abs(point.y);
    return normalize(vec3(point - max(-z, 0.0) * (step(0.0, point) * 2.0 - 1.0), z));
}

// Two whole numbers below 4096 in one float, and a normal as such a pair.
#define light_joinPair(pair) dot(pair, vec2(4096.0, 1.0))
#define light_splitPair(both) vec2(uint(both) >> 12u, uint(both) & 4095u)
#define light_packNormal(normal) light_joinPair(round(foldNormal(normal) * 2047.0) + 2047.0)
