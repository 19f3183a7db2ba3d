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
    vec3 texel = texelFetch(materialParams_receivers, ivec2(gl_FragCoord.xy), 0).yxz;
    // The points of this pixel are `start` plus `ray` times their depth.
    float depth = -dot(getWorldPosition(), materialParams.eyeAxes[2]);
    vec3 ray = materialParams.orthographic ? -materialParams.eyeAxes[2] : getWorldPosition() / depth;
    vec3 start = materialParams.orthographic ? getWorldPosition() - ray * depth : vec3(0.0);
    mat3 rows = mat3(variable_boxX.xyz, variable_boxY.xyz, variable_boxZ.xyz);
    Receiver receiver;
    receiver.marks = marksOf(uint(max(texel.x - 1.0, 0.0)));
    receiver.position = start + ray * texel.y;
    receiver.normal = unfoldNormal(light_splitPair(texel.z) / 2047.0 - 1.0);
    receiver.inBox = receiver.position * rows + vec3(variable_boxX.w, variable_boxY.w, variable_boxZ.w);
    vec3 slope = receiver.normal / min(dot(receiver.normal, ray), -1e-4);
    vec3 across = dFdx(start) + texel.y * dFdx(ray);
    vec3 up = dFdy(start) + texel.y * dFdy(ray);
    receiver.acrossBox = (across - ray * dot(across, slope)) * rows;
    receiver.upBox = (up - ray * dot(up, slope)) * rows;
    // A surface that lies in the box's top or bottom is in it, whatever the rounding.
    receiver.inside = texel.x > 0.0 && all(lessThanEqual(abs(receiver.inBox), vec3(0.5, 0.502, 0.5)));
    return receiver;
}
