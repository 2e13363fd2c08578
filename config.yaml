# salcam's settings. Pass this file with --config; whatever it leaves out is the default.

pipeline:
  stage: refined                 # Stop at this stage: histogram, dictionary, initial or refined.

saliency:
  scales: 2                      # Superpixel scales of the dictionary stage; the papers use 8.
  dictionary_cut: true           # Drop border superpixels that belong to the object from the dictionary.

refiner:
  model: lite                    # lite (built in), none, or an exported FILE.onnx.
  device: auto                   # auto takes CUDA where it really loads, else the CPU; or cpu, cuda.
  threads: 1                     # CPU threads for the network.

tracking:
  keyframe_interval_s: 0.125     # Frame time between keyframes; 0 makes every frame one.
  smoothing_s: 0.05              # Time constant with which a new mask is blended in.
  favour_followed: true          # While the camera follows one object, leave out those it sweeps past.

view:
  name: compare                  # What to draw: compare, highlight, overlay, phosphene, saliency, mask.
  strength: 0.7                  # How far highlight fades the background; 1 hides it.
  background_colour: '#000000'   # What the background fades to: a name or '#rrggbb'.
  outline_colour: '#ffe600'      # The object's outline.
  outline_width: 1.2             # In percent of the picture's longer side; 0 draws none.
  magnifier: hand                # hand: stays at the centre set; follow: on the object; fit: zooms too.
  magnification: 1.0             # Of highlight; the fit magnifier sets its own.
  centre_x: 0.5                  # What is magnified by hand: 0 is the left edge, 1 the right.
  centre_y: 0.5                  # Likewise: 0 is the top, 1 the bottom.
  lift: 0.0                      # How far highlight raises a dark object's contrast.
  colours: natural               # Or reading colours, as print-on-paper: yellow-on-black, for one.

implant:
  name: argus2                   # argus2, argus1, prima, alpha-ims, alpha-ams, bvt24, a ROWSxCOLS grid, or custom.
  model: null                    # scoreboard (dots) or axon-map (streaks); null: the device's own.
  rho: null                      # Spread around an electrode, µm; null: the device's own.
  lam: 500.0                     # Spread along an axon, µm (axon-map).
  field_deg: null                # Width of the percept, degrees; null: fits the array.
  size: 256                      # Width of the percept, pixels.
  x_um: 0.0                      # Array's shift right of the fovea, µm.
  y_um: 0.0                      # Its shift up the retina (down the percept), µm.
  rotation_deg: 0.0              # Its rotation, clockwise in the percept.
  eye: right                     # The implanted eye: right or left.
  pitch_um: null                 # Spacing of a ROWSxCOLS grid, µm; null: spans about 20°.
  electrodes: []                 # The array named custom, in µm: [{name: E1, x: 0, y: 0}, ...].

stimulation:
  send: object+edges             # What is sent: plain, edges, saliency, object or object+edges.
  framing: fit                   # fit: whole frame; gaze: true angular size; zoom: follows the object.
  camera_fov_deg: 60.0           # The camera's horizontal field of view (gaze framing).
  levels: 9                      # Brightness levels, counting off.
  dropout: 0.0                   # Share of electrodes that give no light.
  seed: 0                        # Chooses which electrodes drop out.
  rate_hz: null                  # Updates a second; 0: every frame; null: the device's own.
  fading: false                  # Whether phosphenes fade under steady stimulation.
  fade_s: 1.0                    # Time constant of fading.
  recovery_s: 2.0                # Time constant of recovery.

output:
  crf: 23                        # Video compression, 1 to 51: lower is finer and larger.
  preset: superfast              # H.264 effort, ultrafast to slow: slower makes smaller files.
  format: mp4                    # What --vary makes of a video: mp4, mov, mkv, webm, gif or png (frames).
  sound: true                    # Keep the input's sound in a replayed video.
