// A FroxelGrid, as batch/fog_plan.h describes it. Its slices lie side by side in a texture, eight in a row.

float light_depthOfSlice(float slice) {
    vec3 depths = materialParams.froxelDepths;
    float share = (slice - 1.0) * depths.z;
    return slice < 0.5 ? 0.0 : depths.x + depths.y * share / max(1.0 - share, 1e-7);
}

// In texels.
vec2 light_cornerOfSlice(float slice) {
    float row = floor(slice / 8.0);
    return vec2(slice - 8.0 * row, row) * materialParams.froxelCounts.xy;
}
