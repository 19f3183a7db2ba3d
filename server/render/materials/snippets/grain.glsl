// Procedural detail, as a function of a place in metres.

// Four numbers from -1 to 1, for a corner of the lattice and three of its neighbours in Y and Z.
vec4 latticeValues(ivec3 cell) {
    uvec4 bits = uint(cell.x) * 0x8da6b343u ^ (uint(cell.y) + uvec4(0u, 1u, 0u, 1u)) * 0xd8163841u ^
                 (uint(cell.z) + uvec4(0u, 0u, 1u, 1u)) * 0xcb1ab31fu;
    bits = (bits ^ bits >> 15u) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 13u) * 0x297a2d39u;
    return vec4(bits >> 8u) / 8388608.0 - 1.0;
}

// Smooth noise in w, and its gradient.
vec4 noiseAt(vec3 place) {
    vec3 within = fract(place);
    vec3 share = within * within * (3.0 - 2.0 * within);
    vec4 low = latticeValues(ivec3(floor(place)));
    vec4 rise = latticeValues(ivec3(floor(place)) + ivec3(1, 0, 0)) - low;
    vec4 alongX = low + rise * share.x;
    vec4 weights = vec4(1.0 - share.y, share.y, 1.0 - share.y, share.y) * vec4(vec2(1.0 - share.z), vec2(share.z));
    vec3 slope = vec3(dot(rise, weights), mix(alongX.y - alongX.x, alongX.w - alongX.z, share.z),
                      mix(alongX.z - alongX.x, alongX.w - alongX.y, share.y));
    return vec4(slope * 6.0 * within * (1.0 - within), dot(alongX, weights));
}

// The flecks in w, from about -1 to 1, and the slope of the bumps. Each size fades out as it nears that
// of a pixel, which is `pixel` metres wide.
vec4 detailAt(vec3 place, float pixel, int octaves) {
    // So that no lattice lines up with a wall.
    const mat3 kTurn = mat3(0.36, 0.48, -0.8, -0.8, 0.6, 0.0, 0.48, 0.64, 0.6);
    vec4 sum = vec4(0.0);
    mat3 turn = kTurn;
    float frequency = 3.3;
    for (int i = 0; i < octaves; ++i) {
        vec4 noise = noiseAt(turn * place * frequency);
        sum += vec4(noise.xyz * turn * 0.12, noise.w * 0.45) * (1.0 - smoothstep(0.25, 0.6, pixel * frequency));
        turn *= kTurn;
        frequency *= 2.5;
    }
    return sum;
}
