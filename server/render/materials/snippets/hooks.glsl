// What the shader of a material sees, and where it goes. Both stages have all of it.

@clock@

struct MeshVertex {
    vec3 position;
    vec3 local;
    vec3 offset;
    vec3 normal;
    vec2 uv;
    vec4 color;
    float data;
};

struct Surface {
    vec3 position;
    vec3 local;
    vec3 normal;
    vec3 view;
    float depth;
    float distance;
    vec2 pixel;
    vec2 uv;
    float data;
    vec4 color;
    float metallic;
    float roughness;
    vec3 emissive;
};

uint parameterSlots;
vec2 fragmentPlace = vec2(0.0);

// Only the code of a graph names these, and it writes only the last.
uint light_item;
vec3 light_fromEye;
vec4 light_uvs;
vec4 light_vertexColor;
float light_frontFacing = 1.0;
float light_occlusion = 1.0;

float sceneDepth() {
    return depthOrFar(texelFetch(materialParams_receivers, min(ivec2(fragmentPlace), textureSize(materialParams_receivers, 0) - 1), 0).x);
}

// shader_package.cc replaces the next line.
void loadParameters() {} void moveVertex(inout MeshVertex v) {} void shadeSurface(inout Surface s) {} void finishColor(Surface s, inout vec3 c) {}

vec4 parameter(int number) {
    return uintBitsToFloat(runTexel(parameterSlots, 10u + uint(number)));
}
