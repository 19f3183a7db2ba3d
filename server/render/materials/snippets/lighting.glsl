// Directional lights, shadows, probes and air. Filament adds plain points and spots, and the light from all around.
// It reads what render/light_table.cc writes after the list.

uvec4 tableTexel(uint texel) {
    texel += materialParams.lighting.x;
    return texelFetch(materialParams_list, ivec2(texel & 8191u, texel >> 13u), 0);
}

vec4 tableNumbers(uint texel) {
    return uintBitsToFloat(tableTexel(texel));
}

@shadows@
@smoke@
@light_profile@
@rectangle_light@

// A material sets these before lighting.
uint surfaceLayers = 0xffffffffu;
float skyShare = 1.0;

float shadeOfLight(uint first, uint bits, vec3 toLight, vec2 strengths) {
    bool local = (bits & 1u) != 0u;
    uint maps = (bits >> 4u) & 15u;
    vec4 tuning = tableNumbers(first + 4u);
    float depth = -dot(getWorldPosition(), materialParams.eyeAxes[2]);
    vec3 size = abs(toLight);
    uint face = size.x >= max(size.y, size.z) ? (toLight.x < 0.0 ? 0u : 1u)
              : size.y >= size.z ? (toLight.y < 0.0 ? 2u : 3u) : (toLight.z < 0.0 ? 4u : 5u);
    uint map = min(local ? face : uint(dot(step(tableNumbers(first + 5u), vec4(depth)), vec4(1.0))), max(maps, 1u) - 1u);
    uint rows = (bits >> 16u) + 4u * map;
    float shade = shadeOfMap(mat4(tableNumbers(rows), tableNumbers(rows + 1u), tableNumbers(rows + 2u), tableNumbers(rows + 3u)),
                             local, (bits >> 1u) & 3u, tuning.xyz, toLight);
    shade = maps == 0u ? 0.0 : shade;
    if (has(kContactShadows)) {
        shade = max(shade, shadeOfContact(strengths.y, toLight));
    }
    return shade * strengths.x * saturate(10.0 - 10.0 * depth / tuning.w) * float(materialParams.lighting.w);
}

// What arrives from one of our lights. Range and cone are as Filament has them. For a rectangle it is its radiance.
vec3 ownLight(uint number, out vec3 toLight) {
    uint first = 7u * number;
    vec4 place = tableNumbers(first);
    uvec4 paint = tableTexel(first + 1u);
    uvec4 aim = tableTexel(first + 2u);
    vec4 cone = tableNumbers(first + 3u);
    vec3 axis = uintBitsToFloat(aim.xyz);
    bool local = (aim.w & 1u) != 0u;
    vec3 way = local ? place.xyz - getWorldPosition() : -axis;
    float square = max(dot(way, way), 1e-4);
    toLight = normalize(way + 1e-20);
    float share = sq(saturate(1.0 - sq(square * place.w)) * saturate(cone.y - dot(axis, toLight) * cone.x)) / square;
    if (light_kProfiles || light_kRectangles) {
        vec4 shape = tableNumbers(first + 6u);
        light_isRectangle = light_kRectangles && (aim.w & 8u) != 0u;
        if (light_isRectangle) {
            share *= square * light_placeRectangle(way, axis, shape);
        } else if (light_kProfiles && shape.w > 0.0) {
            share *= light_profileShare(-way, shape.xyz, axis, shape.w - 1.0);
        }
    }
    vec3 light = uintBitsToFloat(paint.xyz) * ((paint.w & surfaceLayers) == 0u ? 0.0 : local ? share : skyShare);
    if (has(kSpotTextures)) {
        vec3 right = tableNumbers(first + 6u).xyz;
        vec2 uv = 0.5 + 0.5 * vec2(-dot(way, right), dot(way, cross(right, axis))) / max(-dot(way, axis), 1e-6);
        float layer = float((aim.w >> 8u) & 255u);
        // A layer that was never written may hold anything, NaN included.
        vec3 projected = texture(materialParams_atlas, vec3(uv, layer - 1.0)).rgb;
        light *= layer > 0.0 ? projected : vec3(1.0);
    }
    if (has(kShadows)) {
        light *= 1.0 - shadeOfLight(first, aim.w, toLight, cone.zw);
    }
    if (light_kSmoke) {
        light *= light_throughSmoke(number);
    }
    return light * getExposure();
}

// The same for the first light, from its own copy of the table's rows. Uniforms cost a software rasteriser far
// less than texels do.
vec3 light_main(out vec3 toLight) {
    vec4 tuning = materialParams.mainLight[2];
    toLight = materialParams.mainLight[0].xyz;
    vec3 light = materialParams.mainLight[1].rgb * skyShare;
    if (has(kMainShadow)) {
        mat4 map = mat4(materialParams.mainLight[3], materialParams.mainLight[4], materialParams.mainLight[5], materialParams.mainLight[6]);
        float depth = -dot(getWorldPosition(), materialParams.eyeAxes[2]);
        float shade = light_filteredShade(seenInMap(map, false, tuning.y, toLight), materialParams.mainLight[0].w, tuning.x);
        light *= 1.0 - shade * materialParams.mainLight[1].w * saturate(10.0 - 10.0 * depth / tuning.w) * float(materialParams.lighting.w);
    }
    if (light_kSmoke) {
        light *= light_throughSmoke(0u);
    }
    return light * getExposure();
}

// Filament's code comes after ours, and calls this if it thinks that there is a directional light.
#define HAS_DIRECTIONAL_LIGHTING
#define light_add(arriving, toLight, pixel, color) { Light light; light.colorIntensity = vec4(arriving, 1.0); light.l = toLight; light.attenuation = 1.0; light.NoL = saturate(dot(shading_normal, light.l)); color += light_kVolume ? light_scatteredBySmoke(pixel.diffuseColor, light.l, light.colorIntensity.rgb) : light.NoL > 0.0 ? surfaceShading(pixel, light, 1.0) : light_fromBehind(light.l, light.colorIntensity.rgb); }
#define evaluateDirectionalLight(inputs, pixel, color) vec3 toOwn; if (has(kMainLight)) light_add(light_main(toOwn), toOwn, pixel, color) if (has(kOwnLights)) for (uint i = has(kMainLight) ? 1u : 0u; i < materialParams.lighting.y; ++i) { vec3 own = ownLight(i, toOwn); if (light_kRectangles && light_isRectangle) light_addRectangle(own, pixel, color) else light_add(own, toOwn, pixel, color) }

// `far` is what the surroundings show that way, before Filament scales it. Later probes cover earlier ones.
vec3 withProbes(vec3 far, vec3 way, float level) {
    for (uint i = 0u; has(kProbes) && i < materialParams.lighting.z; ++i) {
        uint first = 7u * materialParams.lighting.y + 5u * i;
        mat3x4 rows = mat3x4(tableNumbers(first), tableNumbers(first + 1u), tableNumbers(first + 2u));
        vec4 center = tableNumbers(first + 3u);
        // Whether it is a sphere and has parallax, and how steeply it fades in.
        vec4 kind = tableNumbers(first + 4u);
        vec3 point = vec4(getWorldPosition(), 1.0) * rows;
        vec3 ray = vec4(way, 0.0) * rows + 1e-30;
        float along = dot(point, ray) / dot(ray, ray);
        float leaves = kind.x > 0.0 ? sqrt(max(along * along + (1.0 - dot(point, point)) / dot(ray, ray), 0.0)) - along
                                    : min3((sign(ray) - point) / ray);
        vec3 seen = kind.y > 0.0 ? getWorldPosition() - center.xyz + way * leaves : way;
        vec3 light = textureLod(materialParams_atlas, vec3(foldNormal(seen.xzy + 1e-20) * 0.5 + 0.5, center.w),
                                5.0 * level / frameUniforms.iblRoughnessOneLevel).rgb;
        // A wall that lies in its side is in it, whatever the rounding.
        float share = saturate((1.002 - (kind.x > 0.0 ? length(point) : max3(abs(point)))) * kind.z);
        far = mix(far, light * (getExposure() / frameUniforms.iblLuminance), share);
    }
    return far;
}

// The air between the camera and the surface takes its light, and puts the horizon's in its place.
vec3 throughAir(vec3 color) {
    if (!has(kAerialPerspective)) {
        return color;
    }
    uint first = 7u * materialParams.lighting.y + 5u * materialParams.lighting.z;
    // The extinction of air and haze at the camera; the way to the sun, and how fast both thin out.
    vec4 extinction = tableNumbers(first);
    vec4 air = tableNumbers(first + 1u);
    vec3 point = light_upright(getWorldPosition());
    vec2 rise = clamp(point.y * air.zw, -20.0, 80.0);
    vec2 mean = mix(1.0 - rise / 2.0, (1.0 - exp(-rise)) / (rise + 1e-20), step(0.01, abs(rise)));
    vec3 kept = exp(-length(point) * (extinction.rgb * mean.x + extinction.a * mean.y));
    float around = sqrt(acos(clamp(dot(normalize(point.xz + 1e-20), air.xy), -1.0, 1.0)) / PI) * 7.999;
    vec3 horizon = mix(tableNumbers(first + 2u + uint(around)), tableNumbers(first + 3u + uint(around)), fract(around)).rgb;
    return mix(horizon * getExposure(), color, kept);
}
