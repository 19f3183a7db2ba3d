// glTF's material extensions. batch/items/slot_table.cc gives their layout, and assets/surface.h their meaning.

struct Coats {
    float occlusion;
    float clearcoat;
    float clearcoatRoughness;
    vec3 clearcoatNormal;
    vec3 sheenColor;
    float sheenRoughness;
    float transmission;
    float iridescence;
    float filmThickness;
    float filmIor;
    // What a non-metal reflects head on.
    float f0;
    // The same in colour. With an alpha of 1, it is that of a specular-glossiness material.
    vec4 specular;
    float specularStrength;
    float ior;
    float thickness;
    vec3 absorption;
    float dispersion;
    // Along the tangent and the bitangent, with its strength as its length.
    vec2 anisotropy;
    // Its colour, and its share.
    vec4 diffuseTransmission;
};

Coats coatsOf(uint slot) {
    uvec4 first = slotTexel(slot, 3);
    uvec4 second = slotTexel(slot, 4);
    uvec4 third = slotTexel(slot, 5);
    // By StackedMap::Use.
    vec4 maps[15] = vec4[15](vec4(1.0), vec4(1.0), vec4(1.0), vec4(0.5, 0.5, 1.0, 1.0), vec4(1.0), vec4(1.0), vec4(1.0),
                           vec4(1.0), vec4(1.0), vec4(1.0), vec4(1.0), vec4(1.0), vec4(1.0, 0.5, 1.0, 1.0), vec4(1.0), vec4(1.0));
#if @TEXTURED@
    for (uint i = 0u; i < first.y; ++i) {
        uint use;
        mat3x2 uv = mappedUv(5u + i, use);
        maps[use] = readInside(materialParams_occlusionMap, uv, uvFrame, float(i));
    }
    maps[0] = first.y == 0u ? readMapped(materialParams_occlusionMap, 3u) : maps[0];
#endif
    vec2 clearcoat = unpackUnorm2x16(first.z) * vec2(maps[1].r, maps[2].g);
    vec4 sheen = vec4(unpackUnorm2x16(second.x), unpackUnorm2x16(second.y)) * vec4(linearOf(maps[4].rgb), maps[5].a);
    vec2 shares = unpackUnorm2x16(first.w) * vec2(maps[6].r, maps[7].r);
    vec2 thickness = unpackUnorm2x16(third.z) * 1e4;
    // A frame that is short of draws gives this shader to plain surfaces too, which have no more texels.
    bool more = (slotTexel(slot, 0).w & 0x100000u) != 0u;
    uint rest = 10u + 2u * first.y;
    vec4 volume = more ? uintBitsToFloat(runTexel(first.x, rest)) : vec4(0.0);
    vec4 optics = more ? uintBitsToFloat(runTexel(first.x, rest + 1u)) : vec4(0.0);
    vec4 diffuse = has(kTranslucent) ? uintBitsToFloat(runTexel(first.x, rest + 2u)) * vec4(linearOf(maps[14].rgb), maps[13].a) : vec4(0.0);
    vec2 grain = normalize(maps[12].xy * 2.0 - 1.0 + vec2(1e-9, 0.0)) * maps[12].z;
    return Coats(maps[0].r, clearcoat.x, clearcoat.y, (maps[3].xyz * 2.0 - 1.0) * vec3(vec2(uintBitsToFloat(third.w)), 1.0),
                 sheen.rgb, sheen.a, shares.x, shares.y, mix(thickness.x, thickness.y, maps[8].g), uintBitsToFloat(third.y),
                 uintBitsToFloat(third.x), vec4(unpackUnorm2x16(second.z), unpackUnorm2x16(second.w)) * vec4(linearOf(maps[10].rgb), 1.0),
                 uintBitsToFloat(slotTexel(slot, 1).w) * maps[9].a, optics.z, volume.w * maps[11].g, volume.rgb, optics.w,
                 mat2(optics.xy, -optics.y, optics.x) * grain, diffuse);
}

// What a film over a base that reflects `f0` does, by Airy's sum at one wavelength for each channel. A
// channel is really a band of them, so the colours of a thick film wash out.
vec3 filmReflectance(Coats coats, vec3 f0, float cosine) {
    float n = coats.filmIor;
    vec3 root = sqrt(min(f0, 0.99));
    vec3 baseIor = (1.0 + root) / (1.0 - root);
    float outer = (1.0 - n) / (1.0 + n);
    vec3 inner = (n - baseIor) / (n + baseIor);
    vec3 phase = 4.0 * PI * coats.filmThickness * sqrt(n * n - 1.0 + cosine * cosine) / vec3(610.0, 545.0, 450.0);
    vec3 beat = 2.0 * outer * inner * cos(phase) * exp(-phase * phase * 0.001);
    return (outer * outer + inner * inner + beat) / (1.0 + outer * outer * inner * inner + beat);
}
