// What a draw uses, as batch::Feature, scene_pass.cc and ToneMapping have the bits. shader_package.cc replaces the
// first line, so that the rest is compiled out. They are macros, and come after a client's code, so that none
// takes a name from it. Functions that are new to such code start with light_, which is reserved.
const uint kFeatures = 0xffffffffu;
#define kOwnLights 1u
#define kShadows 2u
#define kSoftShadows 4u
#define kContactShadows 8u
#define kSpotTextures 16u
#define kProbes 32u
#define kAerialPerspective 64u
#define kMainLight 128u
#define kMainShadow 256u
#define kAmbientOcclusion 512u
#define kMatte 1024u
// And one more for each MapSlot after it.
#define kFirstMap 2048u
#define kToneMapped 65536u
#define kToneMapper ((kFeatures >> 17u) & 3u)
#define kPanorama 524288u
#define has(feature) ((kFeatures & feature) != 0u)
