// Places a corner of a box that colours the surfaces inside it, and gives its fragments the rows of
// the matrix from the world into the box.
void placeBox(inout MaterialVertexInputs material, Corner corner) {
    mat3 rows = transpose(inverse(corner.axes));
    vec3 eye = -corner.origin * rows;
    material.boxX = vec4(rows[0], eye.x);
    material.boxY = vec4(rows[1], eye.y);
    material.boxZ = vec4(rows[2], eye.z);

    // Its front faces are drawn, a little outside it, so the depth test skips what is hidden.
    vec3 position = corner.origin + corner.axes * corner.local * 1.02;
    // The near plane may cut those away. The box is then flattened to cover the picture.
    vec3 margin = length(materialParams.nearCorner) * vec3(length(rows[0]), length(rows[1]), length(rows[2]));
    if (all(lessThan(abs(eye), 0.52 + margin))) {
        float handed = (corner.marks.flags & kMirrored) != 0u ? -1.0 : 1.0;
        position = materialParams.eyeAxes *
                   (materialParams.nearCorner * vec3(corner.local.xy * vec2(handed, 1.0) * 2.2, 1.001));
    }
    material.worldPosition = vec4(position, 1.0);
}
