// The point of this column at a depth. `offset` is in columns, from its middle.
vec3 pointAt(vec2 offset, float depth) {
    vec3 share = variable_column.xyz + vec3(offset / materialParams.froxelCounts.xy, 0.0);
    return materialParams.starts * share + materialParams.rays * share * depth;
}

// Four of them lie in different rows and columns of a froxel.
vec2 offsetOfSample(int i) {
    return (vec2((i & 1) * 2 + (i >> 1), 3 - (i >> 1) * 2 - (1 - (i & 1))) - 1.5) / 4.0;
}

// The depths between which to sample this froxel. A surface reads between the froxels around it, so those that hold it
// or lie just behind it take their fog from in front of it. Otherwise a lamp would shine through a wall.
vec2 sampledDepths() {
    vec2 ends = variable_depths.xy;
    vec4 four = textureGather(materialParams_depth, variable_column.xy);
    float surface = min(min(four.x, four.y), min(four.z, four.w)) > 0.0 ? max(max(four.x, four.y), max(four.z, four.w)) : 1e30;
    float thickness = ends.y - ends.x;
    if (ends.y > surface && ends.x < surface + 2.0 * thickness) {
        ends = vec2(ends.x < surface - 0.02 * thickness ? ends.x : max(surface - 0.5 * thickness, 0.5 * surface), surface);
    }
    return ends;
}
