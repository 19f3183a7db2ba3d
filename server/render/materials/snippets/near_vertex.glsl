// Covers the picture of the scene's camera, just beyond its near plane.
void materialVertex(inout MaterialVertexInputs material) {
    vec2 corner = vec2(getVertexIndex() & 1, getVertexIndex() >> 1) * 6.0 - 1.5;
    material.worldPosition = vec4(materialParams.eyeAxes * (materialParams.nearCorner * vec3(corner, 1.001)), 1.0);
}
