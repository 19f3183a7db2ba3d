// The light from all around, before Filament scales it. shader_package.cc puts the calls into its code.

// Filament's own way to rotate its cube map turns the whole world, which our vertices would not follow.
vec3 light_panorama(vec3 way, float level) {
    vec2 turn = materialParams.turn;
    way = light_upright(way);
    return textureLod(light_iblSpecular, vec3(turn.x * way.x - turn.y * way.z, way.y, turn.y * way.x + turn.x * way.z), level).rgb;
}

vec3 light_prefiltered(vec3 way, float roughness) {
    float level = frameUniforms.iblRoughnessOneLevel * roughness * (2.0 - roughness);
    return withProbes(light_panorama(way, level), way, level);
}

// Facets that tilt along the stretch, each of which stands for an equal share of them all.
vec3 light_stretchedReflection(float roughness) {
    const int kFacets = 12;
    float alpha = sq(roughness);
    float spread = sqrt(sq(light_stretchedAlpha(alpha)) - sq(alpha) + 1e-12);
    vec3 along = light_stretchAxes()[0];
    vec4 sum = vec4(0.0);
    for (int i = 0; i < kFacets; ++i) {
        float share = (2.0 * float(i) + 1.0) / float(kFacets) - 1.0;
        vec3 facet = shading_normal + along * (spread * share * inversesqrt(1.0 - sq(share)));
        vec3 way = reflect(-shading_view, normalize(facet));
        float weight = saturate(dot(facet, shading_view)) * saturate(dot(way, shading_normal) / max(spread, 0.01)) + 1e-6;
        sum += vec4(light_prefiltered(mix(way, shading_normal, sq(alpha)), sqrt(max(alpha, 0.1 * spread))), 1.0) * weight;
    }
    return sum.rgb / sum.a;
}

// Of one lobe, over the directions of the OccluderMaps: the light, and that which arrives; and in alpha the same for
// an even light. Then the light that occluders send in its place.
struct light_Lobe {
    vec4 whole;
    vec4 arriving;
    vec3 bounced;
};
light_Lobe light_diffuseLobe;
light_Lobe light_specularLobe;
// GGX itself, with no Fresnel term.
vec3 light_sampledReflection;

void light_addDirection(inout light_Lobe lobe, float weight, vec4 light, float hidden, vec3 occluder) {
    lobe.whole += light * weight;
    lobe.arriving += light * (weight * (1.0 - hidden));
    lobe.bounced += occluder * (light.a * weight * hidden);
}

// passes/occluder_maps.h describes the maps.
void light_trace(vec3 reflected, float alpha) {
    light_sampledReflection = vec3(0.0);
    float cosView = max(shading_NoV, 1e-3);
    light_diffuseLobe = light_specularLobe = light_Lobe(vec4(1e-20), vec4(1e-20), vec3(0.0));
    ivec3 size = textureSize(materialParams_pictures, 0);
    float texel = 2.0 / float(size.x);
    vec3 point = (getWorldPosition() - materialParams.occluders.xyz) / materialParams.occluders.w + shading_geometricNormal * (1.2 * texel);
    // A lobe that is narrower than the directions are apart would miss them all.
    float sharpness = min(0.5 / sq(alpha), 60.0);
    reflected = normalize(reflected);
    for (int i = 0; i < size.z; ++i) {
        uint first = materialParams.occluderTexel + 3u * uint(i);
        vec3 way = tableNumbers(first).xyz;
        vec3 right = tableNumbers(first + 1u).xyz;
        vec3 seen = point * mat3(right, cross(right, way), way);
        vec4 occluder = textureLod(materialParams_pictures, vec3(seen.xy * 0.5 + 0.5, float(i)), 0.0);
        float hidden = max(abs(seen.x), abs(seen.y)) < 1.0 && occluder.a > seen.z + texel + abs(seen.z) / 500.0 ? 1.0 : 0.0;
        float cosine = dot(way, shading_geometricNormal) > 0.0 ? saturate(dot(way, shading_normal)) : 0.0;
        vec4 light = tableNumbers(first + 2u);
        light_addDirection(light_diffuseLobe, cosine, light, hidden, occluder.rgb);
        light_addDirection(light_specularLobe, cosine * exp(sharpness * 0.5 * (dot(way, reflected) - 1.0)), light, hidden, occluder.rgb);
        float spread = sq(dot(normalize(way + shading_view), shading_normal)) * (sq(alpha) - 1.0) + 1.0;
        float masking = cosine * sqrt(mix(sq(cosView), 1.0, sq(alpha))) + cosView * sqrt(mix(sq(cosine), 1.0, sq(alpha)));
        light_sampledReflection += mix(light.rgb, occluder.rgb * (light.a / frameUniforms.iblLuminance), hidden) *
                                   (cosine > 0.0 ? 0.5 * sq(alpha) * cosine / (PI * sq(spread) * masking) : 0.0);
    }
}

// The maps give only the share that arrives, so a surface that nothing shades is as exact as without them.
vec3 light_occluded(light_Lobe lobe, vec3 uneven, vec3 even) {
    vec4 share = lobe.arriving / lobe.whole;
    return uneven * share.rgb + even * share.a + lobe.bounced / (lobe.whole.a * frameUniforms.iblLuminance);
}

// It comes before light_irradiance.
vec3 light_reflection(vec3 way, float roughness, vec3 dfg) {
    vec3 light = has(kMatte) ? vec3(0.0) : has(kAnisotropic) ? light_stretchedReflection(roughness) : light_prefiltered(way, roughness);
    if (has(kTraced)) {
        light_trace(way, has(kAnisotropic) ? sqrt(light_stretchedAlpha(sq(roughness))) * roughness : sq(roughness));
        light = light_occluded(light_specularLobe, light, vec3(0.0));
        // Prefiltering takes each lobe to be round, which a rough one is not. There, the directions are dense enough to sum.
        if (!has(kMatte) && !has(kAnisotropic) && !has(kProbes)) {
            light = mix(light, light_sampledReflection / dfg.y, smoothstep(0.35, 0.55, roughness));
        }
    }
    return light;
}

// What a white matte surface shows. GGX's widest lobe is the cosine's. Three bands of harmonics would ring around a softbox.
vec3 light_irradiance(vec3 normal, bool traced) {
    vec3 uneven = has(kPanorama) ? light_panorama(normal, frameUniforms.iblRoughnessOneLevel) : vec3(0.0);
    return has(kTraced) && traced ? light_occluded(light_diffuseLobe, uneven, frameUniforms.iblSH[0]) : uneven + frameUniforms.iblSH[0];
}

vec3 light_diffuse(vec3 albedo, vec3 dfg) {
    vec3 through = has(kTranslucent) ? light_translucency * light_irradiance(-shading_normal, false) : vec3(0.0);
    return (albedo * light_irradiance(shading_normal, true) + through) * light_diffuseShare(dfg);
}
