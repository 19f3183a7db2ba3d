// The picture sways, and sinks into the water's colour with distance. Red goes first.
uniform color water = color(0.05, 0.35, 0.5);
uniform float visibility = 14.0;
uniform float sway = 0.006;

vec4 effect(vec2 uv) {
    uv += sway * sin(uv.yx * vec2(22.0, 17.0) + 2.0 * PI * vec2(cycle(3.0), cycle(4.1)));
    vec3 kept = exp(-sceneDepth(uv) / visibility * vec3(3.0, 1.2, 1.0));
    return vec4(mix(water.rgb * (1.5 - uv.y), picture(uv).rgb, kept), 1.0);
}
