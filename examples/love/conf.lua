function love.conf(settings)
  settings.window.title = "Pleach in LÖVE"
  settings.window.width, settings.window.height = 880, 720
  settings.modules.audio, settings.modules.sound = false, false
end
