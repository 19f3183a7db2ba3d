// Where a decal lands on this pixel.

@box_fragment@

#if @STUCK@
Receiver findStuckReceiver(out mat3 axes) {
    vec2 texel = texelFetch(materialParams_receivers, ivec2(gl_FragCoord.xy), 0).xy;
    Receiver receiver = Receiver(marksOf(uint(max(texel.y - 1.0, 0.0))), variable_boxZ.xyz, normalize(variable_boxY.xyz),
                                 variable_boxX.xyz, dFdx(variable_boxX.xyz), dFdy(variable_boxX.xyz), false);
    float depth = -dot(receiver.position, materialParams.eyeAxes[2]);
    // A coarser mesh may lie a little off the triangles that it was cut from.
    float slack = depth * (1e-4 + 2e-3 * materialParams.detail.x) + fwidth(depth) * (0.1 + 2.0 * materialParams.detail.x);
    receiver.inside = abs(depth - texel.x) < slack && all(lessThanEqual(abs(receiver.inBox), vec3(0.5, 0.502, 0.5)));
    // The ways in which the box's X and Z rise over the surface.
    mat2x3 duals = mat2x3(cross(dFdy(receiver.position), receiver.normal), cross(receiver.normal, dFdx(receiver.position)));
    duals /= dot(dFdx(receiver.position), duals[0]) + 1e-30;
    axes = mat3(duals * vec2(receiver.acrossBox.x, receiver.upBox.x), receiver.normal, duals * vec2(receiver.acrossBox.z, receiver.upBox.z));
    return receiver;
}
#endif

// The texture coordinates, and how they change to the next pixel across and up.
mat3x2 decalUv;
// At the box's sides, a texture that repeats must not show its opposite edge.
vec4 decalFrame;

#define READ(map, index) readInside(map, decalUv, decalFrame, 0.0)

// It sets those two. `receiver.inside` says whether the decal shows.
Finish findDecal(out Receiver receiver, out mat3 tangentToWorld) {
#if @STUCK@
    mat3 axes;
    receiver = findStuckReceiver(axes);
    float left = variable_boxX.w;
#else
    mat3 axes = mat3(variable_boxX.xyz, variable_boxY.xyz, variable_boxZ.xyz);
    receiver = findReceiver();
    float angle = acos(clamp(dot(receiver.normal, normalize(axes[1])), -1.0, 1.0));
    // The slack keeps a surface that is exactly at the start, as a wall is at 90 degrees.
    float left = 1.0 - clamp((angle - variable_item.z - 2e-3) / (variable_item.w - variable_item.z + 1e-4), 0.0, 1.0);
#endif
    uint slot = joinSlot(variable_item.xy);
    Marks marks = marksOf(slot);
    receiver.inside = receiver.inside && (receiver.marks.layers & marks.layers) != 0u;
    Finish finish = finishOf(slotTexel(slot, 3).w, marks);
    finish.opacity *= left;
    finish.fogged *= (receiver.marks.flags & kFogged) != 0u ? 1.0 : 0.0;
    decalUv = mat3x2((receiver.inBox.xz + 0.5) * finish.textureScale,
                     receiver.acrossBox.xz * finish.textureScale, receiver.upBox.xz * finish.textureScale);
    decalFrame = vec4(min(finish.textureScale, 0.0), max(finish.textureScale, 0.0));
    vec3 up = normalize(cross(receiver.normal, axes[0]) + 1e-15);
    tangentToWorld = mat3(cross(up, receiver.normal), dot(up, axes[2]) > 0.0 ? -up : up, receiver.normal);
    return finish;
}
