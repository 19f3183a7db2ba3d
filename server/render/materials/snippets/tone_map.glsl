// From the scene's light to the display's, both linear. passes/tone_mapping.cc compiles this as C++ too.

// The Academy's reference rendering transform and its sRGB output transform, with a rational function for
// their two curves.
vec3 light_aces(vec3 light) {
    const mat3 kAp0FromSrgb = mat3(0.439633f, 0.089776f, 0.017541f, 0.382989f, 0.813439f, 0.111547f, 0.177378f, 0.096784f, 0.870912f);
    const mat3 kAp1FromAp0 = mat3(1.451439f, -0.076554f, 0.008316f, -0.236511f, 1.176230f, -0.006032f, -0.214929f, -0.099676f, 0.997716f);
    const mat3 kSrgbFromAp1 = mat3(1.705051f, -0.130256f, -0.024003f, -0.621792f, 1.140805f, -0.128969f, -0.083259f, -0.010548f, 1.152972f);
    const vec3 kLuminance = vec3(0.272229f, 0.674082f, 0.053690f);
    vec3 c = kAp0FromSrgb * light;

    // Dark, saturated colours glow a little.
    float most = max(max(c.x, c.y), max(c.z, 1e-5f));
    float saturation = (most - max(min(min(c.x, c.y), c.z), 1e-5f)) / max(most, 1e-2f);
    float chroma = sqrt(max(dot(c, c - vec3(c.z, c.x, c.y)), 1e-12f));
    float brightness = (c.x + c.y + c.z + 1.75f * chroma) / 3.0f;
    float rise = clamp((saturation - 0.4f) * 2.5f, -1.0f, 1.0f);
    c *= 1.0f + 0.025f * (1.0f + rise * (2.0f - abs(rise))) * clamp(0.08f / max(brightness, 1e-5f) - 0.5f, 0.0f, 1.0f);

    // Reds are held back. The series gives the hue's distance from red in radians, out to where it matters.
    float apart = max(2.0f - (2.0f * c.x - c.y - c.z) / chroma, 0.0f);
    float hue = sqrt(apart) * (1.0f + apart * (0.041667f + 0.0057f * apart));
    float weight = smoothstep(0.0f, 1.0f, 1.0f - hue / 1.178097f);
    c.x += weight * weight * saturation * (0.03f - c.x) * 0.18f;

    c = max(kAp1FromAp0 * c, 0.0f);
    c = mix(vec3(dot(c, kLuminance)), c, 0.96f);
    c = c * (2.785085f * c + 0.107772f) / (c * (2.936045f * c + 0.887122f) + 0.806889f);
    // For a dim room.
    c *= pow(max(dot(c, kLuminance), 1e-9f), -0.0189f);
    return kSrgbFromAp1 * mix(vec3(dot(c, kLuminance)), c, 0.93f);
}

// Khronos PBR Neutral. It takes off the 4% that a non-metal reflects, and leaves the rest alone below a peak of 0.76.
vec3 light_neutral(vec3 light) {
    float least = min(min(light.x, light.y), min(light.z, 0.08f));
    vec3 c = light - least * (1.0f - 6.25f * least);
    float peak = max(max(c.x, c.y), max(c.z, 0.76f));
    float compressed = 1.0f - 0.0576f / (peak - 0.52f);
    return mix(vec3(compressed), c * (compressed / peak), 1.0f / (1.0f + 0.15f * (peak - compressed)));
}

// Contrast turns about a mid grey on ARRI's LogC curve.
vec3 light_graded(vec3 light, float contrast, float saturation) {
    vec3 c = (1.296692f * pow((5.555556f * max(light, 0.0f) + 0.047996f) / 1.296692f, vec3(contrast)) - 0.047996f) / 5.555556f;
    return max(mix(vec3(dot(c, vec3(0.2126f, 0.7152f, 0.0722f))), c, saturation), 0.0f);
}

// `mapper` is a Post::Grading::ToneMapper.
vec3 light_toneMapped(vec3 light, uint mapper) {
    light = clamp(light, 0.0f, 6e4f);
    if (mapper == 1u) {
        return light_aces(light);
    }
    if (mapper == 4u) {
        return light_neutral(light);
    }
    if (mapper == 2u) {
        return light * (2.51f * light + 0.03f) / (light * (2.43f * light + 0.59f) + 0.14f);
    }
    return mapper == 3u ? light / (1.0f + dot(light, vec3(0.2126f, 0.7152f, 0.0722f))) : light;
}
