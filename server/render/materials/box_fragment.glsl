// The opaque surface at this pixel, from what identity.mat.in wrote for it.
struct Receiver {
    Marks marks;
    vec3 position;
    vec3 normal;
    // From -0.5 to 0.5 inside the box.
    vec3 inBox;
    // How `inBox` changes to the next pixel across and up, if the surface goes on flat.
    vec3 acrossBox;
    vec3 upBox;
    bool inside;
};

Receiver findReceiver() {
    vec3 texel = texelFetch(materialParams_receivers, ivec2(gl_FragCoord.xy), 0).xyz;
    vec3 ray = getWorldPosition() / -dot(getWorldPosition(), materialParams.eyeAxes[2]);
    mat3 rows = mat3(variable_boxX.xyz, variable_boxY.xyz, variable_boxZ.xyz);
    Receiver receiver;
    receiver.marks = marksOf(uint(max(texel.x - 1.0, 0.0)));
    receiver.position = ray * texel.y;
    receiver.normal = unfoldNormal(vec2(uint(texel.z) >> 12u, uint(texel.z) & 4095u) / 2047.0 - 1.0);
    receiver.inBox = receiver.position * rows + vec3(variable_boxX.w, variable_boxY.w, variable_boxZ.w);
    vec3 slope = receiver.normal / min(dot(receiver.normal, ray), -1e-4);
    receiver.acrossBox = texel.y * (dFdx(ray) - ray * dot(dFdx(ray), slope)) * rows;
    receiver.upBox = texel.y * (dFdy(ray) - ray * dot(dFdy(ray), slope)) * rows;
    // A surface that lies in the box's top or bottom is in it, whatever the rounding.
    receiver.inside = texel.x > 0.0 && all(lessThanEqual(abs(receiver.inBox), vec3(0.5, 0.502, 0.5)));
    return receiver;
}
