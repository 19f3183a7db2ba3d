// The share of a light's intensity that its profile sends along `way`. `right` and `axis` are the light's +X and -Z.
float light_profileShare(vec3 way, vec3 right, vec3 axis, float layer) {
    vec2 across = vec2(dot(way, right) + 1e-20, dot(way, cross(right, axis)));
    vec2 turns = vec2(atan(length(across), dot(way, axis)) / PI, fract(atan(across.y, across.x) / (2.0 * PI)));
    vec2 uv = (turns * vec2(360.0, 288.0) + 0.5) / vec2(textureSize(materialParams_atlas, 0).xy);
    return textureLod(materialParams_atlas, vec3(uv, layer), 0.0).r / 1024.0;
}
