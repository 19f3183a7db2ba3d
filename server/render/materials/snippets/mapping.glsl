// The rich shaders' way to a material's maps, each with its own UV set and transform.

// A fragment sets these first: the sets of coordinates as readInside takes them, and the rest.
mat3x2 uvSets[4];
vec4 uvFrame;
float uvLayer;
uint mappings;

// The mappings are in the order of MapSlot, and then of the stack. `use` is that of one in the stack.
mat3x2 mappedUv(uint index, out uint use) {
    uvec4 second = runTexel(mappings, 2u * index + 1u);
    mat3x2 uv = mat2(uintBitsToFloat(runTexel(mappings, 2u * index))) *
            (second.z == 0u ? uvSets[0] : second.z == 1u ? uvSets[1] : second.z == 2u ? uvSets[2] : uvSets[3]);
    uv[0] += uintBitsToFloat(second.xy);
    use = second.w;
    return uv;
}

vec4 readMapped(sampler2DArray map, uint index) {
    uint use;
    return readInside(map, mappedUv(index, use), uvFrame, uvLayer);
}
