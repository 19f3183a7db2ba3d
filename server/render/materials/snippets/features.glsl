// What a draw uses, as batch::Feature, draw_material.cc and ToneMapping have the bits. shader_package.cc replaces the
// first line, so that the rest is compiled out. They are macros, and come after a client's code, so that none
// takes a name from it. Functions that are new to such code start with light_, which is reserved.
const uint kFeatures = 0xffffffffu; const uint light_kMoreFeatures = 0xffffffffu;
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
#define kFadedShadows (1u << 17u)
#define kTraced (1u << 18u)
#define kPanorama (1u << 19u)
#define kToneMapper ((kFeatures >> 20u) & 7u)
#define kClipped (1u << 23u)
#define kFindsLayer (1u << 24u)
#define kRefracts (1u << 25u)
#define kDisperses (1u << 26u)
#define kAnisotropic (1u << 27u)
#define kTranslucent (1u << 28u)
#define kOccluder (1u << 29u)
#define kUnevenAtlas (1u << 30u)
#define kBlurs (1u << 31u)
#define has(feature) ((kFeatures & feature) != 0u)
// The high half of a MaterialKey's features.
#define light_kLitFog ((light_kMoreFeatures & 1u) != 0u)
#define light_kDecalFinishes ((light_kMoreFeatures & 2u) != 0u)
#define light_kSmoke ((light_kMoreFeatures & 4u) != 0u)
#define light_kVolume ((light_kMoreFeatures & 8u) != 0u)
#define light_kProfiles ((light_kMoreFeatures & 256u) != 0u)
#define light_kRectangles ((light_kMoreFeatures & 512u) != 0u)
