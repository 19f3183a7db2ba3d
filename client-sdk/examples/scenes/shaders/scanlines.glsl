// An old monitor: dark lines, and a bright bar that rolls down.
uniform float pitch = 3.0;
uniform float darkness = 0.45;

vec4 effect(vec2 uv) {
    vec4 color = picture(uv);
    float line = step(mod(uv.y * resolution.y, pitch), 1.0);
    float bar = exp(-30.0 * fract(cycle(4.0) - uv.y));
    return vec4(color.rgb * (1.0 - darkness * line + 0.3 * bar), color.a);
}
