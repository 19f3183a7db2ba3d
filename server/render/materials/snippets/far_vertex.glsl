// One triangle behind everything.
void materialVertex(inout MaterialVertexInputs material) {
    vec2 corner = vec2(getVertexIndex() & 1, getVertexIndex() >> 1) * 6.0 - 1.5;
    material.worldPosition = vec4(materialParams.eyeAxes * (materialParams.nearCorner * vec3(corner, 1.001)), 1.0);
    // On the far plane, so that what is covered is not shaded.
    material.clipSpaceTransform = mat4(1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0);
}
