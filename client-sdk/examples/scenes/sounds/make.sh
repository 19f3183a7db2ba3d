#!/usr/bin/env bash
# Makes the sounds of sound.json, with FFmpeg.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

# synthesize FILE SECONDS FORMULA
synthesize() {
  ffmpeg -v error -y -f lavfi -i "aevalsrc='$3':d=$2:s=22050" -fflags +bitexact "$1"
}

synthesize siren.wav 0.5 '0.4*sin(2*PI*if(lt(t,0.25),660,880)*t)'
synthesize bell.mp3 4 '0.3*exp(-2.5*t)*(sin(2*PI*523*t)+0.6*sin(2*PI*1255*t)+0.3*sin(2*PI*2197*t))'
synthesize chord.ogg 4 '0.1*(sin(2*PI*220*t)+sin(2*PI*275*t)+sin(2*PI*330*t))*(0.7+0.3*sin(PI*t))'
