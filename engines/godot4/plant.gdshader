// Wind, lighting and LODs for a Sapwood plant in Godot 4.4 and later. plant.gd sets the uniforms.
shader_type spatial;
render_mode cull_disabled;

uniform sampler2D color_map : source_color, filter_linear_mipmap;
uniform sampler2D normal_map : hint_normal, filter_linear_mipmap;
uniform bool is_card;
uniform float translucency;
uniform vec3 middle; // of the plant's box
uniform vec3 size;
uniform vec3 impostor_middle;
uniform vec3 impostor_size; // zero on the other levels
uniform vec2 switches; // the distances between which this level shows; zero for no limit
uniform float fade;
uniform vec3 wind;

const float VIEWS = 5.0; // across an impostor's picture
const float MARGIN = 2.0; // texels round each view

varying flat vec2 shown; // the range of a pixel's random number in which it shows this level
varying flat vec3 eye; // the direction to it, as if the impostor's box were a cube
varying vec3 place; // in the plant's space, before the wind

// The gusts and the swinging of Sapwood's Wind modifier. A real tree's rate is about 11 m over its
// height, in hertz.
float gust(float time) {
	return 1.0 + dot(sin(TAU * vec3(0.047, 0.113, 0.271) * time), vec3(0.34, 0.3, 0.2));
}

vec3 swing(vec3 along, vec3 across, float rate, float time, float phase) {
	vec3 first = sin(TAU * vec3(0.9, 1.0, 1.13) * rate * time + phase + vec3(0.0, 2.1, 4.4));
	vec3 second = sin(TAU * vec3(0.95, 1.04, 1.22) * rate * time + phase + vec3(1.3, 5.2, 3.0));
	vec3 both = along * dot(first, vec3(0.35, 0.7, 0.3)) + across * dot(second, vec3(0.3, 0.4, 0.15));
	return along + both * 0.42 * pow(rate, -0.3);
}

// Right, up and toward the eye.
mat3 facing(vec3 toward) {
	vec3 right = normalize(cross(vec3(0.0, 1.0, 0.0), toward) + vec3(1e-6, 0.0, 0.0));
	return mat3(right, cross(toward, right), toward);
}

float faded(float gap, float switch_at) {
	return clamp((gap / switch_at - 1.0) / (2.0 * fade) + 0.5, 0.0, 1.0);
}

void vertex() {
	mat4 inward = inverse(MODEL_MATRIX);
	float gap = distance((inward * MAIN_CAM_INV_VIEW_MATRIX[3]).xyz, middle);
	float leaving = switches.y > 0.0 ? faded(gap, switches.y) : 0.0;
	shown = vec2(leaving, switches.x > 0.0 ? faded(gap, switches.x) : 1.0);

	if (impostor_size.y > 0.0) { // its first card turns to the eye; the others go
		bool is_ortho = PROJECTION_MATRIX[3][3] > 0.5;
		vec3 seen_from = (inward * INV_VIEW_MATRIX[is_ortho ? 2 : 3]).xyz;
		vec3 toward = normalize((is_ortho ? seen_from : seen_from - impostor_middle) / impostor_size);
		eye = toward;
		vec3 normal = normalize(NORMAL * impostor_size);
		vec3 corner = (VERTEX - impostor_middle) / impostor_size * facing(normal) * float(normal.x > 0.5);
		VERTEX = impostor_middle + facing(toward) * vec3(corner.xy, 0.0) * impostor_size;
	}
	place = VERTEX;

	vec3 along = (vec4(wind, 0.0) * MODEL_MATRIX).xyz / length(MODEL_MATRIX[0].xyz);
	vec3 across = cross(along, vec3(0.0, 1.0, 0.0)) + vec3(0.0, 0.5 * length(along), 0.0);
	float own = dot(MODEL_MATRIX[3].xz, vec2(1.3, 1.7));
	float phase = TAU * (1.0 - CUSTOM0.y); // Godot imports the third UV set as CUSTOM0
	float ripple = dot(VERTEX, vec3(1.4, 1.0, 1.2));
	float trunk = CUSTOM0.x;
	float limb = UV2.x;
	float twig = 1.0 - UV2.y;
	float rate = clamp(11.0 / size.y, 0.12, 4.5);
	vec3 shift = trunk * swing(along, across, rate, TIME, own);
	shift += limb * swing(along, across, min(1.5 * rate, 4.5), TIME, own + phase);
	shift += twig * swing(along, across, min(3.0 * rate, 4.5), TIME, ripple);
	VERTEX += shift * gust(TIME - dot(MODEL_MATRIX[3].xyz, wind) / (8.0 * length(wind) + 0.001));
}

float random(vec2 cell) {
	vec3 mixed = fract(cell.xyx * vec3(0.1137, 0.1379, 0.0973));
	mixed += dot(mixed, mixed.yzx + 19.19);
	return fract((mixed.x + mixed.y) * mixed.z);
}

// Where a point of the turned card is in the picture. The view is one of the four that are nearest
// to the eye, by chance, so that none ever jumps to the next.
vec2 impostor_uv(vec3 offset, vec3 toward, vec2 chance, out bool is_inside) {
	vec2 level = vec2(toward.x, -toward.z) / dot(abs(toward), vec3(1.0, toward.y > 0.0 ? 1.0 : 0.0, 1.0));
	vec2 grid = vec2(level.x + level.y, level.y - level.x) * 0.5 + 0.5;
	vec2 view = min(floor(grid * (VIEWS - 1.0) + smoothstep(0.0, 1.0, chance) * 0.4 + 0.3), VIEWS - 1.0);
	grid = view / (VIEWS - 1.0) * 2.0 - 1.0;
	level = vec2(grid.x - grid.y, grid.x + grid.y) * 0.5;
	vec3 from = normalize(vec3(level.x, 1.0 - abs(level.x) - abs(level.y), -level.y));
	vec2 flat_offset = (offset / impostor_size * facing(from)).xy;
	is_inside = max(abs(flat_offset.x), abs(flat_offset.y)) < 0.5;
	float texels = float(textureSize(color_map, 0).x);
	float tile = floor(texels / VIEWS);
	vec2 uv = ((view + 0.5) * tile + flat_offset * (tile - 2.0 * MARGIN)) / texels;
	return vec2(uv.x, 1.0 - uv.y);
}

void fragment() {
	float chance = random(FRAGCOORD.xy);
	bool is_inside = true;
	vec2 uv = UV;
	mat3 to_view = mat3(VIEW_MATRIX * MODEL_MATRIX);
	vec2 step_x = dFdx(UV);
	vec2 step_y = dFdy(UV);
	vec2 texels = vec2(textureSize(color_map, 0));
	float mip = max(log2(max(length(step_x * texels), length(step_y * texels))), 0.0);
	vec2 cell = floor(UV * texels / exp2(floor(mip)));
	if (impostor_size.y > 0.0) {
		uv = impostor_uv(place - impostor_middle, eye, vec2(chance, random(FRAGCOORD.yx + 7.0)), is_inside);
		// Its shadow is that of a card through its middle, which would cut it in two. So each texel is
		// lit as if it lay somewhere in the crown, and faced some way of its own.
		vec3 scatter = vec3(random(cell + 3.0), random(cell + 17.0), random(cell + 41.0)) - 0.5;
		LIGHT_VERTEX = VERTEX + to_view * ((0.55 * scatter + 0.03 * eye) * size - 0.7 * (place - middle));
		mat3 card = to_view * facing(eye);
		TANGENT = normalize(card[0]);
		BINORMAL = normalize(card[1]);
		NORMAL = normalize(card * (1.9 * scatter + vec3(0.0, 0.0, 0.8)));
	} else if (is_card) {
		NORMAL = normalize(0.6 * NORMAL + normalize(to_view * ((place - middle) / (size * size))));
	}
	vec4 color = textureGrad(color_map, uv, step_x, step_y);
	// Mipmaps blur small leaves to a low alpha, which a fixed cutoff would drop. One that is random
	// for each texel of the mipmap keeps the crown as dense from afar.
	float cutoff = mix(0.5, 0.02 + 0.96 * random(cell), min(0.7 * mip, 1.0));
	if (color.a < cutoff || !is_inside || chance < shown.x || chance >= shown.y) {
		discard;
	}
	ALBEDO = color.rgb * COLOR.rgb * (1.0 - translucency);
	BACKLIGHT = vec3(translucency);
	NORMAL_MAP = textureGrad(normal_map, uv, step_x, step_y).rgb;
	ROUGHNESS = 0.85;
	SPECULAR = 0.2;
}
