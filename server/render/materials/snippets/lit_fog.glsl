// Fog with its lights and its volumes. A froxel has the light that reaches the camera from it and those in front of it,
// beyond the fog's own colour, and in alpha the share of the formula's light that volumes block up to there. That
// blends between columns as the light does. Where they have removed fog, it is their optical depth, which is negative.

@froxels@

vec4 light_froxelsAt(float slice) {
    vec3 counts = materialParams.froxelCounts;
    vec2 place = clamp(gl_FragCoord.xy * getResolution().zw * counts.xy, vec2(0.5), counts.xy - 0.5);
    return textureLod(materialParams_froxels, (light_cornerOfSlice(slice) + place) / (counts.xy * vec2(8.0, counts.z / 8.0)), 0.0);
}

float light_addedDepth(vec4 sum) {
    return sum.a > 0.0 ? -log(max(1.0 - sum.a, 2e-4)) : sum.a;
}

// For a point on this pixel: the light that the fog scatters in front of it, and the share of the fog's colour.
vec4 light_fogAt(vec3 point) {
    if (!light_kLitFog) {
        return vec4(vec3(0.0), fogShare(point));
    }
    vec3 depths = materialParams.froxelDepths;
    float depth = -dot(point, materialParams.eyeAxes[2]);
    float beyond = depth - depths.x;
    float slice = beyond < 0.0 ? 0.0 : min(1.0 + floor(beyond / (beyond + depths.y) / depths.z), materialParams.froxelCounts.z - 1.0);
    float near = light_depthOfSlice(slice);
    float share = saturate((depth - near) / (light_depthOfSlice(slice + 1.0) - near));
    vec4 front = light_froxelsAt(max(slice - 1.0, 0.0)) * sign(slice);
    vec4 back = light_froxelsAt(slice);
    vec2 added = vec2(light_addedDepth(front), light_addedDepth(back));
    // Most of a dense slice's light comes from its front.
    float across = max(added.y - added.x, 0.01);
    return vec4(mix(front.rgb, back.rgb, (1.0 - exp(-across * share)) / (1.0 - exp(-across))),
                1.0 - exp(-max(light_fogDepth(point) + mix(added.x, added.y, share), 0.0)));
}

// How far a surface counts as background, which a tone mapper leaves alone. It rises only in the last of the fog,
// since a blended surface can give way only to what is behind it. `fog` becomes the share of the rest.
float light_lostInFog(inout float fog) {
#if @FOG@
    float lost = materialParams.fogIsBackground * sq(sq(sq(fog)));
    fog = (fog - lost) / max(1.0 - lost, 1e-6);
    return lost;
#else
    return 0.0;
#endif
}
