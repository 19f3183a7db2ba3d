// `uv` runs from the bottom left.
void materialVertex(inout MaterialVertexInputs material) {
    material.uv.xy = vec2(getVertexIndex() & 1, getVertexIndex() >> 1) * 2.0;
    material.worldPosition = vec4(material.uv.xy * 2.0 - 1.0, 0.0, 1.0);
}
