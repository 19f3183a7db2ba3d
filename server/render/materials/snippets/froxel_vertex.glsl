// One quad for each slice. `column` is the share of the picture, and `depths` has the slice's two ends and its number.

@froxels@

void materialVertex(inout MaterialVertexInputs material) {
    int number = getVertexIndex();
    float slice = float(number >> 2);
    vec4 rectangle = materialParams.rectangles[number >> 2];
    material.column = vec4(mix(rectangle.xy, rectangle.zw, vec2(number & 1, (number >> 1) & 1)), 1.0, 0.0);
    material.depths.xyz = vec3(light_depthOfSlice(slice), light_depthOfSlice(slice + 1.0), slice);
    vec2 texel = light_cornerOfSlice(slice) + material.column.xy * materialParams.froxelCounts.xy;
    material.worldPosition = vec4(texel * getResolution().zw * 2.0 - 1.0, 0.0, 1.0);
}
