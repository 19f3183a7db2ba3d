@features@
@tone_map@
#if !defined(SHADING_MODEL_UNLIT)
@lighting@
#endif

// A texel of the base colour map, with straight alpha.
vec4 straighten(vec4 texel) {
    return materialParams.premultiplied ? vec4(min(texel.rgb / max(texel.a, 1e-6), 1.0), texel.a) : texel;
}

// Filament's own way to rotate its cube map turns the whole world, which our vertices would not follow.
// Its lighting code comes after ours, so this reaches into it.
vec4 readTurned(samplerCube map, vec3 way, float level) {
    vec2 turn = materialParams.turn;
    vec4 texel = textureLod(map, vec3(turn.x * way.x - turn.y * way.z, way.y, turn.y * way.x + turn.x * way.z), level);
#if !defined(SHADING_MODEL_UNLIT)
    texel.rgb = withProbes(texel.rgb, way, level);
#endif
    return texel;
}
vec4 readTurned(sampler2D map, vec2 uv, float level) {
    return textureLod(map, uv, level);
}
#define textureLod readTurned

// A fully rough surface of ours is matte: with no sheen, ambient 1 shows exactly its colour.
float reflectanceOf(float roughness, Finish finish) {
    return 0.5 * (1.0 - (has(kMatte) ? 1.0 : 1.0 - finish.reflectsWhenRough) * smoothstep(0.9, 1.0, roughness));
}

// glTF's metallic-roughness surface. The material defines READ(map, its MapSlot), which samples a map, and
// READ_OCCLUSION. matc sees what a function sets in `material` only if the call is a statement.
#define readOrWhite(map, index) (has(kFirstMap << index) ? READ(map, index) : vec4(1.0))
void readMaps(inout MaterialInputs material, Finish finish, out vec4 color) {
    color = finish.color;
#if @TEXTURED@
    vec4 texel = straighten(readOrWhite(materialParams_baseColorMap, 0u));
#if !defined(BLEND_MODE_OPAQUE)
    light_readCutout(texel.a, finish.cutoff, finish.usesAlpha, readOrWhite(materialParams_baseColorMap, 0u))
#endif
    color *= texel;
#endif
#if !defined(SHADING_MODEL_UNLIT)
    // With these as constants, the compiler drops all that is reflected.
    material.metallic = has(kMatte) ? 0.0 : finish.metallic;
    material.roughness = has(kMatte) ? 1.0 : finish.roughness;
    material.emissive = vec4(finish.emissive, 0.0);
#if @TEXTURED@
    vec3 metal = readOrWhite(materialParams_metallicRoughnessMap, 1u).rgb;
    material.metallic *= metal.b;
    material.roughness *= metal.g;
    material.emissive.rgb *= readOrWhite(materialParams_emissiveMap, 4u).rgb;
    material.ambientOcclusion = mix(1.0, has(kFirstMap << 3u) ? READ_OCCLUSION : 1.0, finish.occlusionStrength);
    // With no normal map the scale is 0, and the white stand-in gives (0, 0, 1).
    material.normal = readOrWhite(materialParams_normalMap, 2u).xyz * 2.0 - 1.0;
    material.normal.xy *= finish.normalScale;
#endif
    material.reflectance = reflectanceOf(material.roughness, finish);
#endif
}

// The pass that draws only what glows has next to no exposure.
#define GLOWS_ONLY (getExposure() < 1e-4)

#if @HOOKED@
Surface surface;
#endif
#if !defined(SHADING_MODEL_UNLIT)
// What is kept of the lit colour and how much it covers, and what is added to it.
vec4 afterLighting;
vec3 addedAfterLighting;

// Derivatives are undefined after a discard. So where any are still to be taken, it waits for the end.
bool light_discarded = false;
void light_discard() {
    light_discarded = true;
    if (@HOOKED@ == 0 && !has(kSpotTextures)) {
        discard;
    }
}

void finishLighting(inout vec4 color) {
#if @HOOKED@
    if (!GLOWS_ONLY) {
        finishColor(surface, color.rgb);
    }
#endif
    color = vec4(throughAir(color.rgb) * afterLighting.rgb + addedAfterLighting, afterLighting.a);
    if (has(kToneMapped)) {
        color.rgb = light_toneMapped(color.rgb * materialParams.gain, kToneMapper);
    }
    if (light_discarded && (@HOOKED@ == 1 || has(kSpotTextures))) {
        discard;
    }
}
#else
void light_discard() {
    discard;
}
#endif

// Our blending and fog. A surface that transmits is drawn twice: it first multiplies what is behind it
// by `through`, and then adds its own light.
void compose(inout MaterialInputs material, Finish finish, vec4 color, vec3 through) {
#if !defined(SHADING_MODEL_UNLIT)
    shading_view = materialParams.orthographic ? materialParams.eyeAxes[2] : shading_view;
#endif
    prepareMaterial(material);
#if @HOOKED@ && defined(SHADING_MODEL_UNLIT)
    finishColor(surface, color.rgb);
#endif
#if !defined(BLEND_MODE_OPAQUE)
    // Filament's own mask softens the edge for multisampling, which lets the threshold drift.
    if (color.a < finish.cutoff) {
        light_discard();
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
    added = GLOWS_ONLY ? vec3(0.0) : added;
#if defined(SHADING_MODEL_UNLIT)
    kept = GLOWS_ONLY ? 0.0 : kept;
#endif
#endif

#if defined(SHADING_MODEL_UNLIT)
    material.baseColor = vec4(color.rgb * kept + added, cover);
    if (has(kToneMapped)) {
        material.baseColor.rgb = light_toneMapped(material.baseColor.rgb * materialParams.gain, kToneMapper);
    }
#else
    material.baseColor = vec4(color.rgb, 1.0);
    afterLighting = vec4(vec3(kept), cover);
    addedAfterLighting = added;
    material.postLightingColor = vec4(1.0);
    // Filament names it once more, at the end of its last statement.
#define postLightingColor postLightingColor; finishLighting(color)
#endif
}

// For the materials that transmit nothing.
void shade(inout MaterialInputs material, Finish finish) {
    finish.transmits = 0.0;
    vec4 color;
    readMaps(material, finish, color);
    compose(material, finish, color, vec3(0.0));
}
