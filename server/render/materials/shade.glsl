// A texel of the base colour map, with straight alpha.
vec4 straighten(vec4 texel) {
    return materialParams.premultiplied ? vec4(min(texel.rgb / max(texel.a, 1e-6), 1.0), texel.a) : texel;
}

// glTF's metallic-roughness surface, with our blending and fog. The material defines READ(map), which
// samples a map, and READ_OCCLUSION.
void shade(inout MaterialInputs material, Finish finish) {
    vec4 color = finish.color;
#if @TEXTURED@
    color *= straighten(READ(materialParams_baseColorMap));
#endif
#if !defined(SHADING_MODEL_UNLIT)
    material.metallic = finish.metallic;
    material.roughness = finish.roughness;
    material.emissive = vec4(finish.emissive, 0.0);
#if @TEXTURED@
    vec3 metal = READ(materialParams_metallicRoughnessMap).rgb;
    material.metallic *= metal.b;
    material.roughness *= metal.g;
    material.emissive.rgb *= READ(materialParams_emissiveMap).rgb;
    material.ambientOcclusion = mix(1.0, READ_OCCLUSION, finish.occlusionStrength);
    // With no normal map the scale is 0, and the white stand-in gives (0, 0, 1).
    material.normal = READ(materialParams_normalMap).xyz * 2.0 - 1.0;
    material.normal.xy *= finish.normalScale;
#endif
    // A fully rough surface is matte: with no sheen, ambient 1 shows exactly its colour.
    material.reflectance = 0.5 * (1.0 - smoothstep(0.9, 1.0, material.roughness));
#endif
    prepareMaterial(material);
#if !defined(BLEND_MODE_OPAQUE)
    // Filament's own mask softens the edge for multisampling, which lets the threshold drift.
    if (color.a < finish.cutoff) {
        discard;
    }
#endif

    // The output is the lit colour times `kept`, plus `added`, and hides `cover` of what is behind.
    float fog = fogShare(getWorldPosition()) * finish.fogged;
#if defined(BLEND_MODE_OPAQUE) || defined(BLEND_MODE_MASKED)
    float alpha = 1.0;
    float cover = 1.0;
#else
    float alpha = mix(1.0, color.a, finish.usesAlpha) * finish.opacity;
    float cover = alpha * (1.0 - finish.additive);
#endif
    float kept = alpha * (1.0 - fog);
#if defined(BLEND_MODE_MULTIPLY)
    vec3 added = vec3(1.0 - kept);
    cover = 1.0;
#else
    vec3 added = materialParams.fogColor.rgb * (fog * cover);
#endif

#if defined(SHADING_MODEL_UNLIT)
    material.baseColor = vec4(color.rgb * kept + added, cover);
#else
    material.baseColor = vec4(color.rgb, 1.0);
#if @FOG@ || defined(BLEND_MODE_TRANSPARENT) || defined(BLEND_MODE_MULTIPLY)
    // Filament has one step after lighting, so the sum goes in before it, as emitted light.
    kept = max(kept, 1e-12);
    material.emissive.rgb += added / kept;
    material.postLightingColor = vec4(vec3(kept), cover);
#endif
#endif
}
