// Wind and lighting for a Sapwood plant in Godot 3, which imports only two UV sets. So the trunk's
// sway comes from a vertex's height, and the phase from its place.
shader_type spatial;
render_mode cull_disabled, specular_schlick_ggx;

uniform sampler2D color_map : hint_albedo;
uniform sampler2D normal_map : hint_normal;
uniform bool is_card = false;
uniform bool is_billboard = false;
uniform float height = 10.0;
uniform vec3 wind = vec3(1.0, 0.0, 0.0); // in the world; a length of 1 is a fresh breeze

// The gusts and the swinging of Sapwood's Wind modifier. A real tree's rate is about 11 m over its
// height, in hertz.
float gust(float time) {
	return 1.0 + dot(sin(6.2832 * vec3(0.047, 0.113, 0.271) * time), vec3(0.34, 0.3, 0.2));
}

vec3 swing(vec3 along, vec3 across, float rate, float time, float phase) {
	vec3 first = sin(6.2832 * vec3(0.9, 1.0, 1.13) * rate * time + phase + vec3(0.0, 2.1, 4.4));
	vec3 second = sin(6.2832 * vec3(0.95, 1.04, 1.22) * rate * time + phase + vec3(1.3, 5.2, 3.0));
	vec3 both = along * dot(first, vec3(0.35, 0.7, 0.3)) + across * dot(second, vec3(0.3, 0.4, 0.15));
	return along + both * 0.42 * pow(rate, -0.3);
}

void vertex() {
	vec3 along = (vec4(wind, 0.0) * WORLD_MATRIX).xyz / length(WORLD_MATRIX[0].xyz);
	vec3 across = cross(along, vec3(0.0, 1.0, 0.0)) + vec3(0.0, 0.5 * length(along), 0.0);
	float own = dot(WORLD_MATRIX[3].xz, vec2(1.3, 1.7));
	float phase = dot(VERTEX, vec3(7.0, 5.0, 6.0)) / height;
	float rise = max(VERTEX.y, 0.0) / height;
	float trunk = 0.01 * height * rise * rise;
	float limb = UV2.x;
	float twig = 1.0 - UV2.y;
	float rate = clamp(11.0 / height, 0.12, 4.5);
	vec3 shift = trunk * swing(along, across, rate, TIME, own);
	shift += limb * swing(along, across, min(1.5 * rate, 4.5), TIME, own + phase);
	shift += twig * swing(along, across, min(3.0 * rate, 4.5), TIME, 4.0 * phase);
	VERTEX += shift * gust(TIME - dot(WORLD_MATRIX[3].xyz, wind) / (8.0 * length(wind) + 0.001));
}

void fragment() {
	vec4 color = texture(color_map, UV);
	if (is_billboard) { // only the cards that face the eye show
		vec3 face = normalize(cross(dFdx(VERTEX), dFdy(VERTEX)));
		color.a *= smoothstep(0.45, 0.7, abs(dot(face, VIEW)));
	}
	// Mipmaps blur small leaves to a low alpha, which a fixed cutoff would drop. One that is random
	// for each texel of the mipmap keeps the crown as dense from afar.
	vec2 texel = UV * vec2(textureSize(color_map, 0));
	float mip = max(log2(max(length(dFdx(texel)), length(dFdy(texel)))), 0.0);
	float lot = fract(sin(dot(floor(texel / exp2(floor(mip))), vec2(12.99, 78.23))) * 437.585);
	if (color.a < mix(0.5, 0.02 + 0.96 * lot, min(0.5 * mip, 1.0))) {
		discard;
	}
	ALBEDO = color.rgb * COLOR.rgb * (is_card ? 0.65 : 1.0);
	NORMALMAP = texture(normal_map, UV).rgb;
	ROUGHNESS = 0.85;
	SPECULAR = 0.2;
	TRANSMISSION = vec3(is_card ? 0.35 : 0.0);
}
