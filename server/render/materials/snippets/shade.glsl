@tone_map@
@refraction@
@lit_fog@
#if !defined(SHADING_MODEL_UNLIT)
@reflectance@
@lighting@
@surroundings@
#endif

// Some passes draw blended and cut-out surfaces with the opaque material, since they must not blend.
#if defined(BLEND_MODE_OPAQUE) && !@MASKED@
#define kBlends (has(kFindsLayer) || has(kRefracts))
#define kCuts (kBlends || has(kOccluder))
#elif @MASKED@
#define kBlends false
#define kCuts true
#else
#define kBlends true
#define kCuts true
#endif

// A texel of the base colour map, with straight alpha.
vec4 straighten(vec4 texel) {
    return materialParams.premultiplied ? vec4(min(texel.rgb / max(texel.a, 1e-6), 1.0), texel.a) : texel;
}

// A fully rough surface of ours is matte: with no sheen, ambient 1 shows exactly its colour.
float reflectanceOf(float roughness, Finish finish) {
    return 0.5 * (1.0 - (has(kMatte) ? 1.0 : 1.0 - finish.reflectsWhenRough) * smoothstep(0.9, 1.0, roughness));
}

// The neutral tone mapper takes off what a non-metal reflects. A surface that reflects nothing needs that added, or its
// dark colours would turn black.
vec3 light_beforeNeutral(vec3 color) {
    float least = clamp(min3(color), 0.0, 0.04);
    return color + 0.4 * sqrt(least) - least;
}

// For a base colour that is final, and so after any hooks.
vec3 light_forToneMapper(MaterialInputs material, vec3 color) {
#if defined(BLEND_MODE_MULTIPLY)
    return color;
#elif defined(SHADING_MODEL_UNLIT)
    return kToneMapper == 4u ? light_beforeNeutral(color) : color;
#else
    float dull = (1.0 - 4.0 * sq(material.reflectance)) * (1.0 - material.metallic);
    return kToneMapper == 4u ? mix(color, light_beforeNeutral(color), dull) : color;
#endif
}

// glTF's metallic-roughness surface. The material defines READ(map, its MapSlot), which samples a map, and
// READ_OCCLUSION. matc sees what a function sets in `material` only if the call is a statement.
#define readOrWhite(map, index) (has(kFirstMap << index) ? READ(map, index) : vec4(1.0))
void readMaps(inout MaterialInputs material, Finish finish, out vec4 color) {
    light_unevenAtlas = has(kUnevenAtlas);
    color = finish.color;
#if @TEXTURED@
    vec4 texel = straighten(readOrWhite(materialParams_baseColorMap, 0u));
    if (kCuts) {
        light_readCutout(texel.a, finish.cutoff, finish.usesAlpha, readOrWhite(materialParams_baseColorMap, 0u))
    }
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
#if !@HOOKED@
    color.rgb = light_forToneMapper(material, color.rgb);
#endif
}

// The pass that draws only what glows has next to no exposure.
#define GLOWS_ONLY (getExposure() < 1e-4)

#if @HOOKED@
Surface surface;
#endif

// What a surface that refracts lets by, and how much it has faded in.
vec4 light_passing;

// The last steps for every surface. `color` is its light and its cover.
vec4 light_output(vec4 color) {
    if (has(kRefracts)) {
        color = light_overBehind(color, light_passing.rgb, light_passing.a);
    }
    if (has(kToneMapped)) {
        color.rgb = light_toneMapped(color.rgb * materialParams.gain, kToneMapper);
    }
    if (has(kOccluder)) {
        color = min(vec4(color.rgb, dot(getWorldPosition() - materialParams.occluders.xyz, materialParams.depthPlane.xyz) / materialParams.occluders.w), 6e4);
    }
    return color;
}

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
    color = light_output(vec4(throughAir(color.rgb) * afterLighting.rgb + addedAfterLighting, afterLighting.a));
    if (light_discarded && (@HOOKED@ == 1 || has(kSpotTextures))) {
        discard;
    }
}
#else
void light_discard() {
    discard;
}
#endif

// The bounds of the next blended layer, as layer_bounds.mat.in lays them out, if it ends at this fragment.
vec4 light_endLayer(float cover, float alpha) {
    // Closer than this, surfaces are in one layer and keep their sorted order.
    const float kTie = 5e-7;
    vec4 behind = texelFetch(materialParams_receivers, ivec2(gl_FragCoord.xy), 0);
    bool farthest = materialParams.layer.x > 0.0;
    float z = farthest ? 1.0 - gl_FragCoord.z : gl_FragCoord.z;
    if (z < max(behind.z, behind.y - kTie) || alpha < 0.5 / 255.0 || cover < materialParams.layer.y) {
        light_discard();
    }
    return vec4(behind.xy, farthest ? z + kTie : max(z - kTie, behind.z), behind.z);
}

// shader_package.cc fills this in, for a colour pass that writes identities too.
void light_writeIdentity() {}

// Our blending and fog. Unless it refracts, a surface that transmits is drawn twice: it first multiplies what is
// behind it by `through`, and then adds its own light.
void compose(inout MaterialInputs material, Finish finish, vec4 color, vec3 through) {
#if !defined(SHADING_MODEL_UNLIT)
    shading_view = has(kOccluder) ? -materialParams.depthPlane.xyz : materialParams.orthographic ? materialParams.eyeAxes[2] : shading_view;
    vec4 decal = light_kDecalFinishes ? texelFetch(materialParams_receivers, ivec2(gl_FragCoord.xy), 0) : vec4(0.0);
    if (light_kDecalFinishes) {
        // With several samples, the pixel's middle may be on another surface.
        float depth = -dot(getWorldPosition(), materialParams.eyeAxes[2]);
        decal.yw *= step(abs(depth - decal.x), 0.02 * depth);
        vec2 rough = light_splitPair(decal.y) / 4095.0;
        material.roughness = mix(material.roughness, rough.x, rough.y);
        material.reflectance = mix(material.reflectance, 0.5 - 0.5 * smoothstep(0.9, 1.0, rough.x), rough.y);
    }
#if !@COATED@
    light_dielectricF0 = vec3(0.16 * sq(material.reflectance));
    light_metallic = material.metallic;
#endif
#endif
    prepareMaterial(material);
#if !defined(SHADING_MODEL_UNLIT)
    if (light_kDecalFinishes) {
        shading_normal = normalize(mix(shading_normal, unfoldNormal(light_splitPair(decal.z) / 2047.0 - 1.0), decal.w));
        shading_NoV = clampNoV(dot(shading_normal, shading_view));
        shading_reflected = reflect(-shading_view, shading_normal);
    }
#endif
    light_writeIdentity();
#if @HOOKED@ && defined(SHADING_MODEL_UNLIT)
    finishColor(surface, color.rgb);
#endif
    // Filament's own mask softens the edge for multisampling, which lets the threshold drift.
    if (kCuts && (color.a < finish.cutoff || light_isCutAway(getWorldPosition()))) {
        light_discard();
    }
    if (has(kClipped)) {
        vec2 ends = texelFetch(materialParams_receivers, ivec2(gl_FragCoord.xy), 0).zw;
        if (gl_FragCoord.z >= ends.x || gl_FragCoord.z < ends.y) {
            light_discard();
        }
    }

    // The output is the lit colour times `kept`, plus `added`, and hides `cover` of what is behind.
    vec4 mist = light_fogAt(getWorldPosition()) * finish.fogged;
    float fog = mist.a;
    float alpha = kBlends ? mix(1.0, color.a, finish.usesAlpha) * finish.opacity : 1.0;
    float lost = light_lostInFog(fog);
    alpha *= 1.0 - lost;
    float cover = kBlends ? alpha * (1.0 - finish.additive) : alpha;
    float kept = alpha * (1.0 - fog);
#if defined(BLEND_MODE_MULTIPLY)
    vec3 added = mix(vec3(1.0 - kept), mix(vec3(1.0), through, alpha), finish.transmits);
    kept *= 1.0 - finish.transmits;
    cover = 1.0;
#else
    vec3 added = materialParams.fogColor.rgb * (fog * cover + (kBlends ? 0.0 : lost)) * (1.0 - through);
    if (light_kLitFog) {
        added += mist.rgb * (kBlends ? cover : 1.0) * (1.0 - through);
    }
    cover *= 1.0 - finish.transmits;
    light_passing = finish.transmits > 0.0 ? vec4(mix(vec3(1.0), through, alpha), alpha) : vec4(vec3(1.0 - cover), finish.opacity);
    added = GLOWS_ONLY ? vec3(0.0) : added;
#if defined(SHADING_MODEL_UNLIT)
    kept = GLOWS_ONLY ? 0.0 : kept;
#endif
#endif

#if defined(SHADING_MODEL_UNLIT)
    material.baseColor = has(kFindsLayer) ? light_endLayer(cover, alpha) : light_output(vec4(color.rgb * kept + added, cover));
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
