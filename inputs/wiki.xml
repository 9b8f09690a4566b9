<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">
  <page>
    <title>Tide</title>
    <ns>0</ns>
    <revision><text>The '''tide''' is the rise and fall of the [[sea]], as the [[Moon]] pulls at it.</text></revision>
  </page>
  <page>
    <title>Sea</title>
    <ns>0</ns>
    <revision><text>The '''sea''' is salt water with [[Tides|tides]].</text></revision>
  </page>
  <page>
    <title>Moon</title>
    <ns>0</ns>
    <revision><text>The '''Moon''' circles the [[Earth]] and makes the [[tide]].</text></revision>
  </page>
  <page>
    <title>Tides</title>
    <ns>0</ns>
    <redirect title="Tide" />
    <revision><text>#REDIRECT [[Tide]]</text></revision>
  </page>
</mediawiki>
