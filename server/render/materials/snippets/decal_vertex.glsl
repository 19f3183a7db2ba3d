// A decal's box, or with STUCK the triangles of a StuckDecal.

@pull@
#if @STUCK@
@deform@
#else
@box_vertex@
#endif

void materialVertex(inout MaterialVertexInputs material) {
#if @STUCK@
    Extras extras;
    Corner corner = pullRichCorner(extras);
    // Nearer along the line of sight. Its fragments compare depths for themselves.
    material.worldPosition = vec4(alongSight(corner.position, 0.99), 1.0);
    material.boxX = vec4(corner.uv.x, extras.uv2.x, corner.uv.y, extras.uv2.y);
    material.boxY.xyz = corner.normal;
    material.boxZ.xyz = corner.position;
#else
    Corner corner = pullCorner();
    placeBox(material, corner);
#endif
    material.item = vec4(splitSlot(corner.slot), unpackUnorm2x16(corner.detail) * PI);
}
