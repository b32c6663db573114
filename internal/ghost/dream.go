package ghost

import "possessed/pty"

// hauntDream answers a command that was only dreamt. Nothing of it is kept or counted,
// and the voice is the built-in one, since the dream has the model busy.
func (g *ghost) hauntDream(c pty.Command) {
	earlier, lastHour := g.earlier, g.lastHour
	g.earlier = nil
	scene := g.witness(c).scene
	g.earlier, g.lastHour = earlier, lastHour
	if g.silent() || scene.Rows == 0 || g.settings.OmensOnly && scene.Omen == "" {
		g.say("")
		return
	}
	g.say(g.voice.Dream(scene))
}
