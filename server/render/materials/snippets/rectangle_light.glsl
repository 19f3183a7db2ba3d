// Rectangles that glow evenly. Lambert's formula integrates a cosine over a polygon, so their diffuse light is exact.
// GGX's distribution of normals is a cosine that has been stretched, so the same formula gives the share of a surface's
// facets that reflect the rectangle to the camera.

// The light that is being shaded, if it is a rectangle: the way to its middle, and its half width and half height.
bool light_isRectangle = false;
mat3 light_rectangle;

// `shape` is as ShapeOf gives it. Returns its radiance for each candela.
float light_placeRectangle(vec3 way, vec3 axis, vec4 shape) {
    vec2 size = vec2(length(shape.xyz), shape.w);
    mat2x3 axes = mat2x3(shape.xyz / size.x, cross(shape.xyz / size.x, axis));
    float ahead = -dot(way, axis);
    // The edges of one that looks any smaller would cancel out in floats.
    size = max(size, 0.01 * length(vec3(max(abs(way * axes) - size, 0.0), ahead)));
    light_rectangle = mat3(way, axes[0] * size.x, axes[1] * size.y);
    return ahead > 1e-4 * min(size.x, size.y) ? 0.25 / (size.x * size.y) : 0.0;
}

// An edge's part in the integral of the direction over a polygon.
vec3 light_edgeIntegral(vec3 from, vec3 to) {
    vec3 normal = cross(from, to - from);
    float sine = length(normal) + 1e-20;
    return normal * (0.5 * atan(sine, dot(from, to)) / sine);
}

// The ends of what lies above the surface of each edge in turn. An edge that is wholly below has no length. The fifth
// runs along the horizon.
struct light_Outline {
    vec3 starts[5];
    vec3 ends[5];
};

light_Outline light_outlineAbove(vec3 normal) {
    light_Outline outline;
    outline.starts[4] = outline.ends[4] = normal;
    for (int i = 0; i < 4; ++i) {
        vec2 corner = vec2(i == 1 || i == 2 ? 1.0 : -1.0, i >= 2 ? 1.0 : -1.0);
        vec3 from = light_rectangle * vec3(1.0, corner);
        vec3 to = light_rectangle * vec3(1.0, -corner.y, corner.x);
        vec2 heights = vec2(dot(from, normal), dot(to, normal));
        bvec2 above = greaterThan(heights, vec2(0.0));
        vec3 crossing = above.x != above.y ? mix(from, to, heights.x / (heights.x - heights.y)) : normal;
        outline.starts[i] = above.x ? from : crossing;
        outline.ends[i] = above.y ? to : crossing;
        outline.starts[4] = above.x && !above.y ? crossing : outline.starts[4];
        outline.ends[4] = above.y && !above.x ? crossing : outline.ends[4];
    }
    return outline;
}

// For a radiance of 1: the way to a point light that would give the same diffuse light, times what arrives from it.
vec3 light_vectorIrradiance(light_Outline outline) {
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 5; ++i) {
        sum += light_edgeIntegral(outline.starts[i], outline.ends[i]);
    }
    return sum;
}

// For a radiance of 1: what a GGX lobe reflects with no Fresnel term, and the cosine for that term. `alphas` are across
// `tangent` and along it.
vec2 light_rectangleLobe(light_Outline outline, vec3 normal, vec3 tangent, vec2 alphas) {
    mat3 stretch = mat3(1.0) + outerProduct(normal, normal) * (alphas.x - 1.0) +
                   outerProduct(tangent, tangent) * (alphas.x / alphas.y - 1.0);
    float cosView = max(dot(normal, shading_view), 1e-3);
    vec3 mirror = reflect(-shading_view, normal);
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 5; ++i) {
        // An edge is curved among half vectors. It is split where it passes the mirror's direction, to be right there.
        vec3 from = outline.starts[i];
        vec3 edge = outline.ends[i] - from;
        vec3 pole = cross(from, edge);
        vec3 beside = cross(pole, mirror);
        float along = saturate(-dot(from, beside) / max(dot(edge, beside), 1e-30));
        vec3 start = stretch * (normalize(from + 1e-20) + shading_view);
        vec3 middle = stretch * (normalize(from + edge * along + 1e-20) + shading_view);
        vec3 end = stretch * (normalize(from + edge + 1e-20) + shading_view);
        sum += light_edgeIntegral(start, middle) + light_edgeIntegral(middle, end);
    }
    // The rest of the BRDF changes slowly, and is taken at the mean of those facets.
    vec3 facet = normalize(inverse(stretch) * sum + 1e-20 * normal);
    float cosFacet = saturate(dot(facet, shading_view));
    float cosLight = saturate(dot(reflect(-shading_view, facet), normal));
    float square = alphas.x * alphas.y;
    float masking = cosLight * sqrt(mix(sq(cosView), 1.0, square)) + cosView * sqrt(mix(sq(cosLight), 1.0, square));
    float weight = 2.0 * cosLight * cosFacet / max(masking * dot(facet, normal), 1e-9);
    return vec2(saturate(dot(sum, normal) / PI * weight), cosFacet);
}

// What follows uses Filament's types and functions, which come after our code. Its own shading adds the diffuse light and
// the sheen, from a copy of the surface that has no other lobes. A coat dims those by its Fresnel term toward the
// light as a whole, since the lobe's own cosine means nothing where the lobe is dark.
#if defined(MATERIAL_HAS_CLEAR_COAT)
#define light_removeCoat(pixel) pixel.clearCoat = 0.0;
#define light_addCoat(pixel, outline, toLight, lit, radiance) { vec2 coat = light_rectangleLobe(outline, shading_clearCoatNormal, vec3(0.0), vec2(pixel.clearCoatRoughness)); lit += pixel.clearCoat * (radiance * coat.x * F_Schlick(0.04, 1.0, coat.y) - lit * F_Schlick(0.04, 1.0, saturate(0.5 * length(toLight + shading_view)))); }
#else
#define light_removeCoat(pixel)
#define light_addCoat(pixel, outline, toLight, lit, radiance)
#endif
#define light_addLobe(pixel, outline, lit, radiance) { vec2 lobe = light_rectangleLobe(outline, shading_normal, has(kAnisotropic) ? light_stretchAxes()[0] : vec3(0.0), vec2(pixel.roughness, has(kAnisotropic) ? light_stretchedAlpha(pixel.roughness) : pixel.roughness)); lit += radiance * fresnel(pixel.f0, lobe.y) * pixel.energyCompensation * min(lobe.x, pixel.dfg.y); }
#define light_addFromBehind(radiance, color) { vec3 behind = light_vectorIrradiance(light_outlineAbove(-shading_normal)); color += light_fromBehind(normalize(behind + 1e-20), radiance * length(behind)); }
#define light_addRectangle(radiance, pixel, color) { light_Outline outline = light_outlineAbove(light_kVolume ? normalize(light_rectangle[0] + 1e-20) : shading_normal); vec3 arriving = light_vectorIrradiance(outline); Light lamp; lamp.l = normalize(arriving + 1e-12 * shading_normal); lamp.colorIntensity = vec4(radiance * length(arriving), 1.0); lamp.attenuation = 1.0; lamp.NoL = saturate(dot(shading_normal, lamp.l)); PixelParams dull = pixel; dull.energyCompensation = vec3(0.0); light_removeCoat(dull) vec3 lit = surfaceShading(dull, lamp, 1.0); if (!has(kMatte)) light_addLobe(pixel, outline, lit, radiance) light_addCoat(pixel, outline, lamp.l, lit, radiance) color += light_kVolume ? light_scatteredBySmoke(pixel.diffuseColor, lamp.l, lamp.colorIntensity.rgb) : lit; if (has(kTranslucent)) light_addFromBehind(radiance, color) }
