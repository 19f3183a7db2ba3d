// What glass or water shows of the picture behind it. The first layer of `pictures` has that, and the second the
// closeness and the cover of its opaque surfaces.

// A material sets this before it is composed.
struct light_Volume {
    vec3 normal;
    // In metres.
    float thickness;
    float ior;
    float dispersion;
    // GGX's.
    float alpha;
};
light_Volume light_volume = light_Volume(vec3(0.0, 1.0, 0.0), 0.0, 1.0, 0.0, 0.0);

// Of the opaque surfaces within about `pixels`, and the share that they cover. The first is over that of the surface
// itself, so 0 is infinitely far and above 1 is in front of it.
vec2 light_closeness(vec2 uv, float pixels) {
    float depth = -dot(getWorldPosition(), materialParams.eyeAxes[2]);
    vec2 texel = textureLod(materialParams_pictures, vec3(uv, 1.0), log2(max(pixels, 1.0))).xy;
    return vec2(texel.x / max(texel.y, 1e-4) * depth / materialParams.layer.z, texel.y);
}

// Where the ray leaves the volume, as KHR_materials_volume has it.
vec2 light_exitOf(float ior, float strength) {
    vec2 own = gl_FragCoord.xy * getResolution().zw;
    vec3 ray = refract(-normalize(towardEye(getWorldPosition())), light_volume.normal, 1.0 / max(ior, 1.0));
    vec4 start = getClipFromWorldMatrix() * vec4(getWorldPosition(), 1.0);
    vec4 end = getClipFromWorldMatrix() * vec4(getWorldPosition() + ray * (light_volume.thickness * strength), 1.0);
    vec2 shift = 0.5 * (end.xy / max(end.w, 1e-9) - start.xy / start.w);
    // The picture has nothing beyond its edges, and what is in front of the surface must not show through it.
    vec2 room = mix(own, 1.0 - own, step(0.0, shift));
    vec2 uv = own + shift * room / max(room, abs(shift) + 0.3 * room + 1e-9);
    return light_closeness(uv, 1.0).x > 1.003 ? own : uv;
}

// In pixels. Rough faces scatter a ray by an angle, so what is near them stays sharper than what is far.
float light_blurAt(vec2 uv) {
    float angle = 1.4 * light_volume.alpha * min(light_volume.ior - 1.0, 1.0);
    float depth = -dot(getWorldPosition(), materialParams.eyeAxes[2]);
    float widest = angle * 0.5 * getResolution().y * (materialParams.orthographic ? depth : -materialParams.nearCorner.z) / materialParams.nearCorner.y;
    // What the tail of the widest blur could reach gives a first guess, and what is in reach of that a better one.
    float radius = (materialParams.orthographic ? 16.0 : 8.0) * widest;
    float closeness = 0.0;
    for (int i = 0; i < 2; ++i) {
        vec2 around = light_closeness(uv, radius);
        closeness = mix(closeness, saturate(around.x), smoothstep(0.0, 0.02, around.y));
        radius = widest * (materialParams.orthographic ? min(1.0 / max(closeness, 1e-3) - 1.0, 2.0) : 1.0 - closeness);
    }
    return radius;
}

// `strength` is 0 where the surface has faded away.
vec4 light_behind(float strength) {
    vec2 uv = light_exitOf(light_volume.ior, strength);
    float radius = has(kBlurs) ? light_blurAt(uv) * strength : 0.0;
    // KHR_materials_dispersion gives the index of red and of blue.
    float spread = (light_volume.ior - 1.0) * 0.025 * light_volume.dispersion;
    vec2 red = has(kDisperses) ? light_exitOf(light_volume.ior - spread, strength) : uv;
    vec2 blue = has(kDisperses) ? light_exitOf(light_volume.ior + spread, strength) : uv;
    int taps = has(kBlurs) ? 9 : has(kDisperses) ? 3 : 1;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < taps; ++i) {
        // Out along a spiral, each from a level that is as coarse as they are apart. The tail is long, as GGX's is.
        float apart = radius * sqrt((float(i) + 0.3) / (float(taps - i) + 0.7));
        vec2 offset = vec2(cos(2.3999632 * float(i)), sin(2.3999632 * float(i))) * apart * getResolution().zw;
        int band = i % 3;
        vec4 weight = has(kDisperses) ? vec4(3.0 * vec3(equal(ivec3(band), ivec3(0, 1, 2))), 1.0) : vec4(1.0);
        vec2 place = (band == 0 ? red : band == 1 ? uv : blue) + (has(kDisperses) ? vec2(0.0) : offset);
        sum += weight * textureLod(materialParams_pictures, vec3(place, 0.0), log2(max(has(kDisperses) ? 1.5 * radius : 0.6 * radius + 0.7 * apart, 1.0)));
    }
    return sum / float(taps);
}

// `own` is the surface's light and cover, and `through` the share of each colour that it lets by.
vec4 light_overBehind(vec4 own, vec3 through, float strength) {
    vec4 behind = light_behind(strength);
    float open = saturate(1.0 - behind.a);
    // With no background, alpha is that of the colour that is dimmed most, so that the result is right over white.
    bool transparent = materialParams.layer.w > 0.0;
    vec3 tint = transparent ? (through - min3(through)) * open : vec3(0.0);
    return vec4(own.rgb + behind.rgb * through + tint, 1.0 - open * (transparent ? min3(through) : max3(through)));
}
