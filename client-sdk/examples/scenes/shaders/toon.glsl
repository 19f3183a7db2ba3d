// Flat bands of light, and a dark rim.
uniform int bands = 3;
uniform float rim = 0.25;

void finishColor(Surface surface, inout vec3 color) {
    float light = luminance(color) / max(luminance(surface.color.rgb), 1e-4);
    color = surface.color.rgb * ceil(light * float(bands)) / float(bands);
    color *= step(rim, dot(surface.normal, surface.view));
}
