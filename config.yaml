# salcam's settings. Pass this file with --config; whatever it leaves out is the default.

pipeline:
  stage: refined                 # Stop at this stage: histogram, dictionary, initial or refined.

saliency:
  scales: 2                      # Scales of the dictionary stage; the papers use 8, and lite is given 1.
  dictionary_cut: true           # Drop border superpixels that belong to the object from the dictionary.

refiner:
  model: lite                    # lite (built in), none, or an exported FILE.onnx.
  device: auto                   # auto takes CUDA where it really loads, else the CPU; or cpu, cuda.
  local_step: true               # Let the built-in network sharpen a large photo's edges, in about 1 s.
  threads: 1                     # CPU threads for the network.

tracking:
  keyframe_interval_s: 0.125     # Frame time between keyframes; 0 makes every frame one.
  smoothing_s: 0.05              # Time constant with which a new mask is blended in.
  colour_pull: true              # Between keyframes, pull the mask's edge onto the frame by its colours.
  favour_followed: true          # While an object moves, or the camera follows it, leave out the scenery.

view:
  name: compare                  # What to draw: compare, highlight, overlay, phosphene, wearer, saliency, mask.
  strength: 0.7                  # How far highlight fades the background; 1 hides it.
  keep_detail: true              # The fade spares edges, text and dark things; false fades all evenly.
  background_colour: '#000000'   # What the background fades to: a name or '#rrggbb'.
  outline_colour: '#ffe600'      # The object's outline.
  outline_width: 1.2             # In percent of the picture's longer side; 0 draws none.
  magnifier: hand                # hand: stays at the centre set; follow: on the object; fit: zooms too.
  magnification: 1.0             # Of highlight; the fit magnifier sets its own.
  centre_x: 0.5                  # What is magnified by hand: 0 is the left edge, 1 the right.
  centre_y: 0.5                  # Likewise: 0 is the top, 1 the bottom.
  lift: 0.0                      # How far highlight raises a dark object's contrast.
  colours: natural               # Or reading colours, such as yellow-on-black or black-on-white.
  flash_guard: true              # Dim parts of the highlight and the overlay while they would flash.
  strict_flash_guard: false      # Dim texture that sweeps past too, as when magnified or reading.
  field_loss: scotoma            # In the wearer view: scotoma, blind at the gaze; tunnel, around it.
  field_loss_deg: 24.0           # Diameter of that scotoma or tunnel, degrees.
  residual_blur_deg: 0.25        # Blur of the sight that is left (Gaussian sigma), degrees.

implant:
  name: argus2                   # A name from `salcam devices`, a ROWSxCOLS grid, or custom.
  model: null                    # scoreboard, axon-map, biphasic, smooth or dynaphos; null: the device's own.
  rho: null                      # Spread around an electrode, µm; null: the device's own.
  lam: 500.0                     # Spread along an axon, µm (axon-map, biphasic).
  field_deg: null                # Width of the percept, degrees; null: fits the array.
  size: 256                      # Width of the percept, pixels.
  x_um: 0.0                      # Array's shift right of the fovea, µm.
  y_um: 0.0                      # Its shift up the retina (down the percept), µm.
  rotation_deg: 0.0              # Its rotation, clockwise in the percept.
  eye: right                     # The implanted eye: right or left.
  hemisphere: right              # A cortical array's side, right or left; it sees the other field.
  pitch_um: null                 # Spacing of a ROWSxCOLS grid, µm; null: spans about 20°.
  electrodes: []                 # The array named custom, in µm: [{name: E1, x: 0, y: 0}, ...].

stimulation:
  send: auto                     # What is sent: auto, plain, edges, saliency, object or object+edges.
  fallback: false                # Whether saliency and object(+edges) show the scene if nothing is found.
  flash_guard: true              # Under auto, an electrode brightens again at most twice a second.
  framing: fit                   # fit or stretch: whole frame; gaze: true size; zoom: follows the object.
  camera_fov_deg: 60.0           # The camera's horizontal field of view (gaze framing).
  levels: 9                      # Brightness levels, counting off.
  dropout: 0.0                   # Share of electrodes that give no light.
  seed: 0                        # Chooses which electrodes drop out.
  rate_hz: null                  # Updates a second; 0: every frame; null: the device's own.
  coding: amplitude              # What a level sets in the pulses: amplitude or frequency.
  amplitude: 3.0                 # Amplitude at full level, in thresholds (biphasic).
  min_amplitude: 1.0             # Amplitude just above level 0 (biphasic).
  current_ua: 100.0              # Current at full level, µA (dynaphos).
  min_current_ua: 40.0           # Current just above level 0 (dynaphos).
  frequency_hz: null             # Pulses a second at full level; null: the model's own.
  min_frequency_hz: 0.0          # Pulses a second just above level 0, where coded.
  phase_ms: null                 # Duration of each of a pulse's two phases; null: the model's own.
  fading: false                  # Whether phosphenes fade under steady stimulation.
  fade_like: null                # Fade as one Argus II wearer did, s1 to s9; null: as fade_s says.
  fade_s: null                   # Time constant of fading; null: fitted to nine wearers.
  recovery_s: 2.0                # Time constant of recovery.

output:
  crf: 23                        # Video compression, 1 to 51: lower is finer and larger.
  preset: superfast              # H.264 effort, ultrafast to slow: slower makes smaller files.
  format: mp4                    # What --vary makes of a video: mp4, mov, mkv, webm, gif or png (frames).
  sound: true                    # Keep the input's sound in a replayed video.
