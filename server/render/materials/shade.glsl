// A texel of the base colour map, with straight alpha.
vec4 straighten(vec4 texel) {
    return materialParams.premultiplied ? vec4(min(texel.rgb / max(texel.a, 1e-6), 1.0), texel.a) : texel;
}

// Filament's own way to rotate its cube map turns the whole world, which our vertices would not follow.
// Its lighting code comes after ours, so this reaches into it.
vec4 readTurned(samplerCube map, vec3 way, float level) {
    vec2 turn = materialParams.turn;
    return textureLod(map, vec3(turn.x * way.x - turn.y * way.z, way.y, turn.y * way.x + turn.x * way.z), level);
}
vec4 readTurned(sampler2D map, vec2 uv, float level) {
    return textureLod(map, uv, level);
}
#define textureLod readTurned

// glTF's metallic-roughness surface. The material defines READ(map, its MapSlot), which samples a map, and
// READ_OCCLUSION. matc sees what a function sets in `material` only if the call is a statement.
void readMaps(inout MaterialInputs material, Finish finish, out vec4 color) {
    color = finish.color;
#if @TEXTURED@
    color *= straighten(READ(materialParams_baseColorMap, 0u));
#endif
#if !defined(SHADING_MODEL_UNLIT)
    material.metallic = finish.metallic;
    material.roughness = finish.roughness;
    material.emissive = vec4(finish.emissive, 0.0);
#if @TEXTURED@
    vec3 metal = READ(materialParams_metallicRoughnessMap, 1u).rgb;
    material.metallic *= metal.b;
    material.roughness *= metal.g;
    material.emissive.rgb *= READ(materialParams_emissiveMap, 4u).rgb;
    material.ambientOcclusion = mix(1.0, READ_OCCLUSION, finish.occlusionStrength);
    // With no normal map the scale is 0, and the white stand-in gives (0, 0, 1).
    material.normal = READ(materialParams_normalMap, 2u).xyz * 2.0 - 1.0;
    material.normal.xy *= finish.normalScale;
#endif
    // A fully rough surface is matte: with no sheen, ambient 1 shows exactly its colour.
    material.reflectance = 0.5 * (1.0 - smoothstep(0.9, 1.0, material.roughness));
#endif
}

// Our blending and fog. A surface that transmits is drawn twice: it first multiplies what is behind it
// by `through`, and then adds its own light.
void compose(inout MaterialInputs material, Finish finish, vec4 color, vec3 through) {
#if !defined(SHADING_MODEL_UNLIT)
    shading_view = materialParams.orthographic ? materialParams.eyeAxes[2] : shading_view;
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
    vec3 added = mix(vec3(1.0 - kept), mix(vec3(1.0), through, alpha), finish.transmits);
    kept *= 1.0 - finish.transmits;
    cover = 1.0;
#else
    vec3 added = materialParams.fogColor.rgb * (fog * cover) * (1.0 - through);
    cover *= 1.0 - finish.transmits;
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

// For the materials that transmit nothing.
void shade(inout MaterialInputs material, Finish finish) {
    finish.transmits = 0.0;
    vec4 color;
    readMaps(material, finish, color);
    compose(material, finish, color, vec3(0.0));
}
