// Fog with its lights and its volumes. A froxel has the light that reaches the camera from it and those in front of it,
// beyond the fog's own colour, and in alpha the optical depth that volumes add to the formula's up to there.

@froxels@

vec4 light_froxelsAt(float slice) {
    vec3 counts = materialParams.froxelCounts;
    vec2 place = clamp(gl_FragCoord.xy * getResolution().zw * counts.xy, vec2(0.5), counts.xy - 0.5);
    return textureLod(materialParams_froxels, (light_cornerOfSlice(slice) + place) / (counts.xy * vec2(8.0, counts.z / 8.0)), 0.0);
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
    vec4 sum = mix(light_froxelsAt(max(slice - 1.0, 0.0)) * sign(slice), light_froxelsAt(slice),
                   saturate((depth - near) / (light_depthOfSlice(slice + 1.0) - near)));
    return vec4(sum.rgb, 1.0 - exp(-max(light_fogDepth(point) + sum.a, 0.0)));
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
