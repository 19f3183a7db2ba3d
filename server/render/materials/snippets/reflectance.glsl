// What we change in how Filament's surfaces reflect. shader_package.cc puts the calls into its code.

// A material sets these before lighting. First, what its non-metal part reflects head on.
vec3 light_dielectricF0;
float light_metallic;
// Scales what it reflects at a grazing angle.
float light_grazingShare = 1.0;
// The direction of its anisotropy, and the strength as its length.
vec3 light_stretch = vec3(0.0);
// The albedo of its diffuse transmission.
vec3 light_translucency = vec3(0.0);

// `dfg` is a texel of Filament's table. As under a lamp, what reflects nothing head on reflects nothing at a grazing angle.
vec3 light_specularAlbedo(vec3 f0, vec3 dfg) {
    return f0 * dfg.y + (saturate(dot(f0, vec3(16.5))) - f0) * dfg.x;
}

// glTF mixes a whole metal with a whole non-metal. Mixing their F0 first would lose a quarter of the light half way.
float light_diffuseShare(vec3 dfg) {
    return 1.0 - max3(light_specularAlbedo(light_dielectricF0, dfg));
}

// The F0 of the light that bounces again between the facets, most of which is the metal's.
vec3 light_scatteredF0(vec3 f0) {
    vec3 ofDielectric = light_dielectricF0 * (1.0 - light_metallic);
    vec3 ofMetal = f0 - ofDielectric;
    return saturate((light_dielectricF0 * ofDielectric + ofMetal * ofMetal / max(light_metallic, 0.01)) / max(f0, 1e-6));
}

// GGX's alpha along the stretch, as KHR_materials_anisotropy has it.
float light_stretchedAlpha(float alpha) {
    return mix(alpha, 1.0, dot(light_stretch, light_stretch));
}

// The stretch's direction, the one across it, and the normal.
mat3 light_stretchAxes() {
    vec3 across = normalize(cross(shading_normal, light_stretch + 1e-9 * shading_view.yzx));
    return mat3(cross(across, shading_normal), across, shading_normal);
}

// GGX's distribution times Smith's visibility, for a lamp.
float light_anisotropicLobe(float alpha, vec3 toLight, vec3 halfway) {
    mat3 axes = light_stretchAxes();
    vec3 alphas = vec3(light_stretchedAlpha(alpha), alpha, 1.0);
    vec3 slope = halfway * axes / alphas;
    vec3 view = shading_view * axes;
    vec3 light = toLight * axes;
    float masking = max(light.z * length(view * alphas) + max(view.z, 1e-4) * length(light * alphas), 1e-6);
    return 0.5 / (PI * alphas.x * alphas.y * sq(dot(slope, slope)) * masking);
}

vec3 light_fromBehind(vec3 toLight, vec3 arriving) {
    return has(kTranslucent) ? light_translucency * arriving * (saturate(-dot(shading_normal, toLight)) / PI) : vec3(0.0);
}
